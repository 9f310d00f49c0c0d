"""The config's `screen`."""

from typing import Literal

from wisecrack.fields import Section
from wisecrack.validation import Name


class ScreenSettings(Section):
    by: Literal["classifier", "teacher", "none"]
    classifier: Name
