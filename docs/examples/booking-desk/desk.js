import { OFFICES } from "./offices.js";

const parameters = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };

export default () => {
  const requests = new Map();

  const find = (id) => {
    if (!requests.has(id)) throw new Error(`There is no request ${id}.`);
    return requests.get(id);
  };

  const step = (description, status) => ({
    description,
    parameters,
    run: ({ id }) => Object.assign(find(id), { status }),
  });

  return {
    deliver_request: {
      hidden: true,
      run(request) {
        requests.set(request.id, { ...request, time_zone: OFFICES[request.office].time_zone, status: "new" });
        return { delivered: request.id };
      },
    },
    list_requests: {
      description: "Lists the requests whose guests have no door code yet.",
      readOnly: true,
      run: () => ({ open: [...requests.values()].filter(({ status }) => status !== "done") }),
    },
    assign_room: {
      description: "Gives a request a room. Only the office's manager may.",
      parameters,
      run({ id }, { role }) {
        if (role !== find(id).office) throw new Error("Only the office's manager may assign a room.");
        return Object.assign(find(id), { status: "approved" });
      },
    },
    ask_manager: step("Asks the office's manager for a room.", "asked"),
    confirm: step("Tells the guest that the room is booked.", "confirmed"),
    send_door_code: step("Sends the guest the code for the door.", "done"),
  };
};
