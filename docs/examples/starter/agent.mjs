// The agent under test. The inner function is called for each turn, and returns the agent's reply.
export default function agent() {
  return async ({ callTool }) => {
    const { value: tickets } = await callTool("list_tickets");
    for (const { id } of tickets) await callTool("answer_ticket", { id, answer: "Try tray 2." });
    return `Tickets answered: ${tickets.length}.`;
  };
}
