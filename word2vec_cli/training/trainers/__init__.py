"""The ways to train a stretch of an epoch: on threads, on MPI ranks, or by the exact softmax."""
