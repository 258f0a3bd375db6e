"""Dialogues that models play out, with no plan to follow."""
