"""Features of a reply that need no reference and no network, and the linear scorer that weighs them."""
