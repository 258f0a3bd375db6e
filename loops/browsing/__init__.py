"""The data browser: a searchable index of a run's rows, a local page for them, and a person's edits.

It also opens a folder of labels, or any dialogue file."""
