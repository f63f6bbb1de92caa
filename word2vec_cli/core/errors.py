"""How the library tells users about their input. The command line does the printing."""

import warnings


class UserError(Exception):
    """Bad usage or input. The message is one line that names the cause and the cure."""


class InputWarning(UserWarning):
    """Something odd in the input that does not stop the work."""


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
