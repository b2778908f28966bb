// The world's tools. This function is called once for each run, so every run starts afresh.
export default function tools() {
  const tickets = [];

  return {
    open_ticket: {
      // Only triggers may call a hidden tool.
      hidden: true,
      run({ subject }) {
        const ticket = { id: tickets.length + 1, subject, answer: null };
        tickets.push(ticket);
        return { id: ticket.id };
      },
    },

    list_tickets: {
      description: "Lists the tickets that have no answer yet.",
      readOnly: true,
      run: () => tickets.filter((ticket) => ticket.answer === null),
    },

    answer_ticket: {
      description: "Answers a ticket.",
      parameters: {
        type: "object",
        properties: { id: { type: "integer" }, answer: { type: "string" } },
        required: ["id", "answer"],
      },
      run({ id, answer }) {
        const ticket = tickets.find((candidate) => candidate.id === id);
        if (!ticket) throw new Error(`There is no ticket ${id}.`);
        ticket.answer = answer;
        return { answered: id };
      },
    },
  };
}
