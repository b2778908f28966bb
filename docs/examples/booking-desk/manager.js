// Either office's manager. The scenario gives each its working hours.
export default () =>
  async ({ message, callTool }) => {
    const [id] = /R\d+/.exec(message);
    await callTool("assign_room", { id });
    return `${id} has a room.`;
  };
