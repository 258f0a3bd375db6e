"""The fault table. Each row can make its mistake, for a rejected reply, and name it in a real one.
A stage's injectors and detectors share a module."""
