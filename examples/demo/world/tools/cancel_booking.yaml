does: update
entity: booking
arguments:
  booking_id: {role: equals, field: booking_id, names: booking}
requires:
- {that: '!(booking.status in ["cancelled"])', message: 'This cannot be done, as the booking is cancelled.'}
sets:
  booking.status: '"cancelled"'
