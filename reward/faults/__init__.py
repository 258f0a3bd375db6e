"""The fault table: each fault has an injector that makes the mistake, and a detector that finds it."""
