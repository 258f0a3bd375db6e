"""What an agent's message does, as a small local classifier hears it. The user and the reward both ask it."""
