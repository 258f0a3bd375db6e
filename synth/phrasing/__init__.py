"""English without a model: what a tool is for, what its parameters are called,
and the user's and the assistant's lines."""
