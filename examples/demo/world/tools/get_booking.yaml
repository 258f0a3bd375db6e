does: read
entity: booking
arguments:
  booking_id: {role: equals, field: booking_id, names: booking}
