key: booking_id
count: 1350
fields:
  booking_id: {pattern: '^BK-[0-9]{5}$'}
  trip_id: {link: trip}
  group_size: {between: [2, 10], step: 5}
  status: {values: [confirmed, cancelled]}
examples:
- {group_size: 4}
- {group_size: 6}
- {group_size: 2}
- {group_size: 8}
- {group_size: 10}
- {group_size: 5}
