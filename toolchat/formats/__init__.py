"""Records to and from the outside world: JSON and YAML documents, OpenAI's chat shapes,
tools written into a prompt, and calls parsed out of a model's text."""
