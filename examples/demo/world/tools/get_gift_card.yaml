does: read
entity: gift_card
arguments:
  gift_card_id: {role: equals, field: gift_card_id, names: gift_card}
