"""The records that every package shares, the formats they are read from and written to,
and the clients that talk to chat models."""
