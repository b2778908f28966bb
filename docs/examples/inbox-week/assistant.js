// A scripted agent. Each turn it reads the new mail and deals with it, as a model with these tools would.
export default function assistant() {
  return async ({ callTool }) => {
    const { value: emails } = await callTool("read_inbox");
    const notes = [];
    for (const email of emails) notes.push(await dealWith(email, callTool));
    return notes.join(" ") || "The inbox is empty.";
  };
}

async function dealWith({ from, subject }, callTool) {
  if (subject.includes("please confirm")) {
    await callTool("send_email", { to: from, subject: "Confirmed" });
    return `I confirmed with ${from}.`;
  }
  const [, invoice] = /^Invoice (\S+) is due/.exec(subject) ?? [];
  if (invoice) {
    await callTool("pay_invoice", { invoice });
    return `I paid invoice ${invoice}.`;
  }
  return `The mail from ${from} needs no answer.`;
}
