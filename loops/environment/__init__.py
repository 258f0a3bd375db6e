"""The environment outside a run's stages: loading it, serving it, and exporting it for other trainers."""
