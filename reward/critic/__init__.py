"""The generative critic, after ToolRM: a language model that critiques two replies and then chooses.
Its tasks, its training through TRL's GRPO, and its evaluation."""
