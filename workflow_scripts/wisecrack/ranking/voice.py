"""Whether a line is spoken inside the scene, or only remarks on it."""

import re

_TO_SOMEONE = re.compile(r"\b(?:you|your|we|our|us)\b", re.IGNORECASE)
_POINTING = re.compile(r"^(?:This|The|These|An?|There|What|Two|One)\b")
# A joke takes the odd thing for granted.
_WONDERING = re.compile(
    r"\b(?:unusual|weird\w*|odd\w*|strange\w*|giant|huge|looks? like|funny|normal|see|seen)\b", re.IGNORECASE
)


def voice(caption: str) -> float:
    """From -1.5 to 1."""
    return (
        bool(_TO_SOMEONE.search(caption))
        - bool(_POINTING.match(caption))
        - bool(_WONDERING.search(caption)) / 2
    )
