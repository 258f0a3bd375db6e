"""Where a stage's shards run. Every executor goes through the one routine in `shard`."""
