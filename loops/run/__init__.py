"""A run's config and its folder: the tables that stages store there, and the migration of older formats."""
