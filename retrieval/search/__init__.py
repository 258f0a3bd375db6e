"""The index over a catalogue's tools, and the search for those that a request needs."""
