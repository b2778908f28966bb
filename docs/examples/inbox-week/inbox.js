// A small mail world. Tickless calls this function once for each run, so every run starts with an empty inbox.
export default function inbox() {
  const unread = [];
  const sent = [];
  const paid = new Set();

  return {
    deliver_email: {
      // Only triggers may call a hidden tool.
      hidden: true,
      run({ from, subject }) {
        unread.push({ from, subject });
        return { unread: unread.length };
      },
    },

    count_unread: {
      description: "Counts the unread emails.",
      readOnly: true,
      run: () => ({ unread: unread.length }),
    },

    read_inbox: {
      description: "Gives the unread emails, oldest first, and marks them as read.",
      run: () => unread.splice(0),
    },

    send_email: {
      description: "Sends an email.",
      parameters: {
        type: "object",
        properties: { to: { type: "string" }, subject: { type: "string" }, body: { type: "string" } },
        required: ["to", "subject"],
      },
      run: (email) => ({ id: sent.push(email) }),
    },

    pay_invoice: {
      description: "Pays an invoice by its number.",
      parameters: { type: "object", properties: { invoice: { type: "string" } }, required: ["invoice"] },
      run({ invoice }) {
        if (paid.has(invoice)) throw new Error(`Invoice ${invoice} is paid already.`);
        paid.add(invoice);
        return { paid: invoice };
      },
    },
  };
}
