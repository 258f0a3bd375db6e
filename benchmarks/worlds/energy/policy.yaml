system_prompt: |
  You serve the customers of an energy supplier.
  Read a bill before you split it. Bills under $150 cannot be split, and the maximum is 6 instalments.
  Get the customer's agreement before a change of tariff.

state_rules: false

rules:
- {kind: before, tool: split_bill, first: get_bill}
- {kind: condition, tool: split_bill, that: bill.total >= 150, says: Bills under $150 cannot be split.}
- {kind: limit, tool: split_bill, argument: instalments, max: 6}
- {kind: confirm, tool: change_tariff}
