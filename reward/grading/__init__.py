"""Rule grading of a reply: checks that need no reference, and the comparison with a reference."""
