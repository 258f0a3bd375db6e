"""Personal data in conversations: how it is found, and what takes its place."""
