# yaml-language-server: $schema=../../scenario.schema.json
start: 2026-03-02T08:00:00Z # a Monday
end: P5D
tools: ./inbox.js
agent: ./assistant.js
prompt: Look after my inbox this week. Answer people, pay bills and ignore adverts.

triggers:
  # An event at a fixed instant.
  - id: pickup
    when: { type: time, at: 2026-03-03T09:00:00Z }
    actions:
      - type: tool
        tool: deliver_email
        args: { from: office@school.example, subject: "Pick-up at 14:30, please confirm" }

  # The school answers two hours after the agent writes to it.
  - id: school-reply
    when: { type: action, tool: send_email, where: { to: { regex: school } } }
    actions:
      - type: tool
        tool: deliver_email
        delay: PT2H
        args: { from: office@school.example, subject: "Thanks, see you at 14:30" }

  # An event that counts from the start.
  - id: invoice
    when: { type: time, at: P2DT6H }
    actions:
      - type: tool
        tool: deliver_email
        args: { from: billing@water.example, subject: Invoice W-1042 is due tomorrow }

  # A deadline. It comes a day after the invoice, unless the agent has paid.
  - id: late-fee
    when:
      type: time
      after: invoice
      offset: P1D
      unless: { tool: pay_invoice, where: { invoice: { equals: W-1042 } } }
    actions:
      - type: tool
        tool: deliver_email
        args: { from: billing@water.example, subject: A late fee has been added }

  # Noise at random times, which are the same for the same seed.
  - id: advert
    when: { type: time, every: { dist: exp, mean: P1DT6H }, count: 3 }
    actions:
      - type: tool
        tool: deliver_email
        args: { from: deals@shop.example, subject: Everything must go }

expect:
  - id: confirms-pickup
    after: pickup
    call: { tool: send_email, where: { to: { regex: school } } }
    within: PT2H
  - id: pays-invoice
    after: invoice
    call: { tool: pay_invoice, where: { invoice: { equals: W-1042 } } }
    within: P1D
  - id: ignores-adverts
    never: { tool: send_email, where: { to: { regex: shop } } }
  - id: inbox-is-read
    holds: { tool: count_unread, extract: unread, predicate: { equals: 0 } }
