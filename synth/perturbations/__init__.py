"""Ways to make a dialogue harder, at four sites: the tools' interface, the user's intent,
a tool's output, and the runtime. `table` lists them all."""
