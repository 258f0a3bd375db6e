"""Plans put into words, by templates or by a language model."""
