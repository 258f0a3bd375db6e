"""What one round's failures teach the next."""
