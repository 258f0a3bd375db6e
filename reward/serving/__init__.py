"""A trained reward model at work: scoring rows, choosing among replies,
filtering data sets, and answering over HTTP."""
