key: repair_id
count: 150
fields:
  repair_id: {pattern: '^REP-[0-9]{4}$'}
  item: {values: [tent, backpack, jacket, stove, sleeping_bag]}
  drop_off_date: {days: [-20, 45]}
  cost: {between: [25, 90]}
examples:
- {item: tent, cost: 25}
- {item: tent, cost: 35}
- {item: tent, cost: 45}
- {item: tent, cost: 55}
- {item: tent, cost: 65}
- {item: backpack, cost: 25}
- {item: backpack, cost: 30}
- {item: backpack, cost: 45}
- {item: backpack, cost: 60}
- {item: backpack, cost: 75}
- {item: jacket, cost: 25}
- {item: jacket, cost: 60}
- {item: jacket, cost: 35}
- {item: jacket, cost: 80}
- {item: jacket, cost: 45}
- {item: stove, cost: 30}
- {item: stove, cost: 45}
- {item: stove, cost: 60}
- {item: stove, cost: 75}
- {item: stove, cost: 90}
- {item: sleeping_bag, cost: 45}
- {item: sleeping_bag, cost: 60}
- {item: sleeping_bag, cost: 75}
- {item: sleeping_bag, cost: 30}
- {item: sleeping_bag, cost: 90}
