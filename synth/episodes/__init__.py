"""One user, one agent and one world, played by one rollout function.
The agent is the task's own solution, or a model."""
