"""A run as a chain of Slurm jobs. The run folder says what is done, and `squeue` what is under way."""
