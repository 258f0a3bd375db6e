"""A small working copy of the user's product: entities, their records, and what each tool does to them.
`inference` drafts one from a catalogue, `questions` has a model fill it in, and `World` runs it."""
