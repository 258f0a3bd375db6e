key: trip_id
count: 450
fields:
  trip_id: {pattern: '^TRIP-[0-9]{4}$'}
  activity: {values: [hiking, kayaking, climbing, rafting]}
  date: {days: [0, 45]}
  meeting_point: {values: [Cedar Falls, Miller's Bridge, Pine Hollow, Granite Gorge, Otter Bend, North Gate, Heron
        Landing]}
  price: {between: [60, 110]}
grouped_by:
- activity
- date
examples:
- {activity: hiking, meeting_point: Cedar Falls, price: 85}
- {activity: hiking, meeting_point: Miller's Bridge, price: 60}
- {activity: hiking, meeting_point: Pine Hollow, price: 90}
- {activity: hiking, meeting_point: Granite Gorge, price: 75}
- {activity: hiking, meeting_point: Heron Landing, price: 95}
- {activity: kayaking, meeting_point: Miller's Bridge, price: 75}
- {activity: kayaking, meeting_point: Cedar Falls, price: 90}
- {activity: kayaking, meeting_point: Pine Hollow, price: 80}
- {activity: kayaking, meeting_point: Granite Gorge, price: 105}
- {activity: kayaking, meeting_point: Heron Landing, price: 95}
- {activity: climbing, meeting_point: Cedar Falls, price: 75}
- {activity: climbing, meeting_point: Miller's Bridge, price: 90}
- {activity: climbing, meeting_point: Pine Hollow, price: 60}
- {activity: climbing, meeting_point: Granite Gorge, price: 110}
- {activity: climbing, meeting_point: Heron Landing, price: 95}
- {activity: rafting, meeting_point: Otter Bend, price: 65}
- {activity: rafting, meeting_point: Heron Landing, price: 95}
- {activity: rafting, meeting_point: North Gate, price: 70}
- {activity: rafting, meeting_point: Cedar Falls, price: 80}
- {activity: rafting, meeting_point: Pine Hollow, price: 90}
