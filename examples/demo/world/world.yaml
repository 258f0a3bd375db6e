format_version: 1
policy:
- {text: 'You help the customers of an outdoor shop, which sells gear, repairs it, and runs guided trips.', kept_by: not_needed}
