"""The weights: how they start, how they are saved, and the vectors that they give."""
