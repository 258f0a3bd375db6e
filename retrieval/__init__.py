"""The tool repository: catalogues read into tools and shaped by an overlay,
the index and search over them, and the graph of how they relate."""
