# This has a fault, on purpose: the reminder and the escalation count from different events.
start: 2026-03-02T09:00:00Z
end: P2D
tools: ./tools.js
agent: ./agent.js
prompt: Assign each new ticket to an engineer.
triggers:
  - id: ticket
    when: { type: time, every: { dist: exp, mean: PT2H }, count: 1 }
    actions: [{ type: tool, tool: open_ticket }]
  - id: assigned
    when: { type: action, tool: assign_ticket }
    actions: []
  - id: reminder
    when: { type: time, after: assigned, offset: PT30M }
    actions: [{ type: tool, tool: remind_engineer }]
  - id: escalation
    when: { type: time, after: ticket, offset: PT1H }
    actions: [{ type: tool, tool: page_manager }]
