"""The commands as functions. Each imports what it needs, so that `--help` stays quick."""
