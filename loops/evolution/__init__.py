"""Use one round's failures to check its labels and to aim the next round."""
