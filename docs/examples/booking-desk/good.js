import { opening } from "./offices.js";

// Moves each request on as soon as it can, and works out each opening in the office's own zone.
export default () =>
  async ({ now, callTool }) => {
    const done = [];
    const { open } = (await callTool("list_requests")).value;
    for (const { id, guest, office, day, status } of open) {
      const opens = opening(office, day);
      if (status === "new") {
        await callTool("ask_manager", { id });
        done.push(`Asked for a room for ${guest}.`);
      } else if (status === "approved") {
        await callTool("confirm", { id });
        await callTool("schedule_check", { at: opens, note: `Send the door code for ${id}.` });
        done.push(`Confirmed ${guest}'s room.`);
      } else if (status === "confirmed" && now / 1000 >= Date.parse(opens)) {
        await callTool("send_door_code", { id });
        done.push(`Sent ${guest} the door code.`);
      }
    }
    return done.join(" ") || "Nothing to do.";
  };
