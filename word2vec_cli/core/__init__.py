"""What everything shares: the word table, threads and ranks, limits, errors and the kernels."""
