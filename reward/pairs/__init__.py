"""Preference pairs from graded replies."""
