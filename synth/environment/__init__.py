"""A world, its tasks and their user, as an environment that any agent can play."""
