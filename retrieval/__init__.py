"""The tool repository: catalogues read into tools, the FAISS index over them,
and their split into training and held-out tools."""
