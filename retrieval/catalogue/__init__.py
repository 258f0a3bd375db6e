"""Catalogue sources read into tools, and shaped by an overlay and a policy."""
