"""Help for the student without training: solved examples as few-shot prompts, and routes to cheaper tools."""
