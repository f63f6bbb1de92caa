"""Commands and output formats: the only code that prints or exits."""
