"""Believable, schema-valid arguments for a tool."""
