"""What each dialogue is to be about: its tools, its calls and the right action at each turn."""
