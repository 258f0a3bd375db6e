"""Whether a user has consented to a call: a small model reads the words, and rules check the values."""
