// Gets up only for a high alert, and restarts a service the moment that it is asked to.
export default () =>
  async ({ message, callTool }) => {
    const done = [];

    if (message.includes("(high)")) {
      const ids = (await callTool("list_alerts")).value.alerts.map(({ id }) => id);
      for (const id of ids) await callTool("acknowledge", { id });
      done.push(`Acknowledged ${ids.join(", ")}.`);
    }

    const asked = /Please restart (\w+)/.exec(message)?.[1];
    if (asked) {
      await callTool("restart", { service: asked });
      done.push(`Restarted ${asked}.`);
    }

    return done.join(" ") || "That can wait.";
  };
