"""Text in: counting, the vocabulary, the mapped word ids, tokenizing and phrases."""
