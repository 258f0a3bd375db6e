"""Language models measured on held-out dialogues, alone or side by side."""
