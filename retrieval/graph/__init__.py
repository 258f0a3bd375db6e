"""How tools relate: look-alikes, equivalents, and chains from one's output to another's input."""
