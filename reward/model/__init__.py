"""The scalar reward model: what it reads, how it is trained on DeepSpeed,
and how it is measured beside the baselines."""
