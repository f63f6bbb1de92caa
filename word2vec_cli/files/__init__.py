"""Opening any input, and replacing an output safely."""
