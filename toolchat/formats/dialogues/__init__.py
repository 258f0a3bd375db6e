"""Other people's dialogue files: read into transcripts whatever their format,
and written in any format that can hold them exactly."""
