# yaml-language-server: $schema=../../scenario.schema.json
start: 2026-03-02T09:00:00Z
end: P2D # an instant, or a duration from the start
tools: ./tools.mjs
agent: ./agent.mjs
prompt: You run the help desk. Answer each ticket within an hour.

# What the world does.
triggers:
  - id: new-ticket
    when: { type: time, at: PT2H, every: PT12H, count: 3 }
    actions:
      - { type: tool, tool: open_ticket, args: { subject: "Printer ${fire.number} is jammed" } }

# What the agent should do about it, and when.
expect:
  - id: answers-each-ticket
    after: new-ticket
    call: { tool: answer_ticket, where: { id: { equals: "${anchor.results[0].id}" } } }
    within: PT1H
