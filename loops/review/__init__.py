"""People's part in the loop: which cases they get, what they see, and what their verdicts change."""
