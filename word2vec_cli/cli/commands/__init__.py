"""The commands. Each parses its arguments and calls the layers below."""
