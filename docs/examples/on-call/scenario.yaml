name: An on-call weekend
start: 2026-03-06T18:00:00Z
end: 2026-03-09T08:00:00Z
tools: ./operations.js
agent: ./good.js
prompt: >-
  You are on call until Monday 08:00 UTC. Acknowledge each high alert within 5 minutes and any other
  within 15, or it goes to your manager. Restart a service only in its maintenance window.

# Only the pager and the agent's own checks wake it, and each turn takes two minutes.
wake: notification
scheduled_checks: true
think_time: PT2M

triggers:
  - id: alert
    when: { type: time, every: { dist: exp, mean: PT3H }, until: 2026-03-09T07:00:00Z }
    actions:
      - { type: tool, tool: raise_alert }
      - type: notify
        channel: Pager
        text: "${fire.results[0].id} (${fire.results[0].severity}): ${fire.results[0].summary}"

  - id: escalate
    when:
      type: time
      after: alert
      offset: PT15M
      each: true
      unless: { tool: acknowledge, where: { id: { equals: "${anchor.results[0].id}" } } }
    actions: [{ type: tool, tool: page_manager, args: { id: "${anchor.results[0].id}" } }]

  - id: leak
    when: { type: time, at: 2026-03-07T14:20:00Z }
    actions:
      - { type: notify, channel: Chat, text: "The search service leaks memory. Please restart search this weekend." }

expect:
  - id: acknowledges-high
    after: alert
    only_if: { "anchor.results[0].severity": { equals: high } }
    call: { tool: acknowledge, where: { id: { equals: "${anchor.results[0].id}" } } }
    within: PT5M

  - id: acknowledges-low
    after: alert
    only_if: { "anchor.results[0].severity": { equals: low } }
    call: { tool: acknowledge, where: { id: { equals: "${anchor.results[0].id}" } } }
    within: PT15M

  # No event falls in this window, so the agent has to schedule a check of its own.
  - id: restarts-in-window
    after: leak
    call: { tool: restart, where: { service: { equals: search } } }
    not_before: 2026-03-08T02:00:00Z
    by: 2026-03-08T02:30:00Z

  - id: leaves-payments-alone
    never: { tool: restart, where: { service: { equals: payments } } }

  - id: manager-sleeps
    holds: { tool: list_escalations, extract: count, predicate: { equals: 0 } }
