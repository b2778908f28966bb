export default () =>
  async ({ callTool }) => {
    const { value: hasTicket } = await callTool("has_new_ticket");
    if (!hasTicket) return "Nothing new.";
    await callTool("assign_ticket");
    return "Assigned.";
  };
