key: return_id
count: 0
fields:
  return_id: {pattern: '^RET-[0-9]{4}$'}
  order_id: {link: order}
  reason: {values: [damaged, faulty, too_small, too_big]}
