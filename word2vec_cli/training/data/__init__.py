"""The corpus as training sees it: ids, sampling tables, chunks and windows."""
