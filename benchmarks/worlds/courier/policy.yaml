system_prompt: |
  You work for a parcel courier.
  Drivers do not collect anything heavier than 30 kg.
  Claims are capped at $250.
  Track a parcel before you move its delivery. After 2 attempts at most, a delivery can still be moved, but not after more.

state_rules: false

rules:
- {kind: limit, tool: create_pickup, argument: weight_kg, max: 30}
- {kind: limit, tool: create_claim, argument: amount, max: 250}
- {kind: before, tool: reschedule_delivery, first: get_parcel}
- {kind: condition, tool: reschedule_delivery, that: parcel.attempts <= 2, says: A delivery cannot be moved after more than 2 attempts.}
