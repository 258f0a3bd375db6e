"""Other programs' rows, messages and parts, put into the shapes that `dialogues` reads.

A key that is not translated is passed on or refused, so that every row is still read whole."""
