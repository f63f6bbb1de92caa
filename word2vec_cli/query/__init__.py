"""Answers from vectors: nearest words, accuracy, classes and plots."""
