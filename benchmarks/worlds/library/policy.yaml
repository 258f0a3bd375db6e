system_prompt: |
  You answer for the town library. Keep it short.
  Check a loan before renewing it. A loan that is more than 14 days overdue cannot be renewed.
  A renewal lasts 4 weeks at most. Ask before you cancel a hold.

state_rules: false

rules:
- {kind: before, tool: renew_loan, first: get_loan}
- {kind: condition, tool: renew_loan, that: loan.days_overdue <= 14, says: A loan that is more than 14 days overdue cannot be renewed.}
- {kind: limit, tool: renew_loan, argument: weeks, max: 4}
- {kind: confirm, tool: cancel_hold}
