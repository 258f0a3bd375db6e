"""What decides when rules cannot: the reward model, votes among replies, and a judge."""
