key: gift_card_id
count: 150
fields:
  gift_card_id: {pattern: '^GC-[0-9]{6}$'}
  balance: {between: [12, 250]}
  expiry_date: {days: [0, 45]}
examples:
- {balance: 12}
- {balance: 43}
- {balance: 78}
- {balance: 199}
- {balance: 250}
- {balance: 45}
- {balance: 123}
- {balance: 89}
- {balance: 198}
- {balance: 175}
