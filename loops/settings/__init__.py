"""The loop's own sections of the config. `run.config` joins them to those of the other packages."""
