"""One server for OpenEnv and MCP clients, each of which has an episode of its own."""
