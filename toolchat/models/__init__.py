"""Chat models behind one interface, in this process or on an OpenAI-compatible server,
and the journal that keeps their finished requests."""
