"""Plain text: identifiers as words, and users' regular expressions."""
