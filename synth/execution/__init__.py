"""Where a dialogue's results come from: a recording, a real tool if that was asked for,
the world, or a language model that plays a tool which the world does not model."""
