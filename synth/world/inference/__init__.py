"""A draft of a world from a catalogue alone: from its paths, schemas, examples and names."""
