"""Chat models behind one interface, in this process or on an OpenAI-compatible server,
and the client that asks them and caches their responses."""
