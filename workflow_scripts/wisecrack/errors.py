"""The errors that users can mend. Anything else is a bug, and keeps its traceback."""


class WisecrackError(Exception):
    """A fault of the set-up or the input. Its message is one line that names the cause."""


class PictureError(WisecrackError):
    """One picture cannot be used. In a run this is a failed row, and the run goes on."""


def cause_of(error: Exception) -> str:
    """The first line of a library's message, to go into one of ours."""
    return str(error).strip().partition("\n")[0].strip() or type(error).__name__
