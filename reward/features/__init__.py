"""Clues to a reply's worth that need no reference and no network,
and the linear ranker that weighs them."""
