"""A deployed agent's logs: read without their personal data, labelled in tiers, and learnt from."""
