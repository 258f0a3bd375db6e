"""Drafts into dialogues, in tiers: rules, the last reward model, a solver, and a judge.
Duplicates and what overlaps an evaluation set are dropped too."""
