"""The errors that users can mend. Anything else is a bug, and keeps its traceback."""


class WisecrackError(Exception):
    """A fault of the set-up or the input. Its message is one line that names the cause."""


class PictureError(WisecrackError):
    """One picture cannot be used. In a run this is a failed row, and the run goes on."""
