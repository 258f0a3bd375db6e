"""Dialogues whose labels hold by construction: a program plans the calls, a writer supplies the words,
and verification confirms that the words still carry the plan."""
