"""Rules that judge a reply: checks that need no reference, the comparison with one,
and the fault table, which both makes mistakes and names them."""
