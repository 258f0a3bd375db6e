system_prompt: |
  You are the company's IT help desk.
  A laptop has to be at least 3 years old to be replaced, so look at it first.
  Only the security team may wipe a laptop.
  Licences for more than 10 seats need a purchase order, and you cannot buy them.

state_rules: false

rules:
- {kind: before, tool: replace_laptop, first: get_laptop}
- {kind: condition, tool: replace_laptop, that: laptop.age_years >= 3, says: A laptop has to be at least 3 years old to be replaced.}
- {kind: never, tool: wipe_laptop}
- {kind: limit, tool: create_licence, argument: seats, max: 10}
