"""The model that the data is for: its settings, how it is asked, and how it is trained."""
