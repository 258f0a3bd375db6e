"""Probing a model's chat template, and the Jinja that is put around it where it falls short.
All of it lives in the template's source, so a server renders a saved student as we do."""
