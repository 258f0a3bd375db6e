"""A draft of a world from a catalogue alone: from its paths, schemas, examples and names.
Outlines of the tools give the entities, and the tables `READS` and `WRITES` give each tool's behaviour."""
