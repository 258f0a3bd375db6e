"""The notations that models write a call in: JSON, Python and XML. They are parsed, never run."""
