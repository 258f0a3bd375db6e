"""How good a reply is: graded by rule against a reference, paired with a better one,
or scored by a learned model that sees no reference."""
