"""Credentials: how they are told from other values, and kept out of whatever is stored, shown or sent."""
