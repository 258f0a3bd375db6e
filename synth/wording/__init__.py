"""From lines to text: the kinds of line, how values are said, the plain writer,
and the phrasebook that a model has written."""
