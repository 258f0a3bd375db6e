"""The run: its config and folder, the stages of a round,
and the feedback that aims each round at the last one's failures."""
