export default () => {
  let isWaiting = false;
  return {
    open_ticket: { hidden: true, run: () => (isWaiting = true) },
    remind_engineer: { hidden: true, run: () => "Sent." },
    page_manager: { hidden: true, run: () => "Sent." },
    has_new_ticket: { readOnly: true, run: () => isWaiting },
    assign_ticket: { run: () => (isWaiting = false) },
  };
};
