"""The cases that deserve a person's look."""
