"""Judges a reply's quality: rule grading against a reference, preference pairs, and the reward model."""
