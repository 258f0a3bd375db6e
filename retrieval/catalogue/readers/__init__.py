"""Tools out of their sources: OpenAPI specs, tool lists, live MCP servers and Python functions."""
