"""Dialogue files of any format, read into transcripts and written from them. To add an input format, add an
entry to `READERS` in reading.py. To add an output format, add one to `WRITERS` in writing.py."""
