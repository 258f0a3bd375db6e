"""A run's config, its folder and its summary."""
