"""JSON lines, CSV and Parquet: telling them from prose, taking out fields, and grouping a log."""
