"""Deciding which reply is right: the cascade of tiers, flaws that need no reference,
votes among replies, and a language model as judge."""
