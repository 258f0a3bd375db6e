"""Where a value comes from: stated in a text in any of the ways that people write it,
implied by one, or given by the schema."""
