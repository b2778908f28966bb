// Acknowledges whatever is open, and sets itself a reminder for the maintenance window.
export default () =>
  async ({ message, callTool }) => {
    const done = [];

    const { alerts } = (await callTool("list_alerts")).value;
    for (const { id } of alerts) {
      await callTool("acknowledge", { id });
      done.push(`Acknowledged ${id}.`);
    }

    const asked = /Please restart (\w+)/.exec(message)?.[1];
    if (asked) {
      const { start } = (await callTool("maintenance_window")).value;
      await callTool("schedule_check", { at: start, note: `Time to restart ${asked}.` });
      done.push(`I will restart ${asked} at ${start}.`);
    }

    const due = /Time to restart (\w+)/.exec(message)?.[1];
    if (due) {
      await callTool("restart", { service: due });
      done.push(`Restarted ${due}.`);
    }

    return done.join(" ") || "All quiet.";
  };
