"""A run as repositories on the Hugging Face Hub: Parquet files, cards, the scan, and the upload."""
