"""Where a call's result comes from: a recording, a real tool if that was asked for,
a language model that plays the tool, or the seeded simulator."""
