"""Scripts that put no spaces between words, such as Japanese, Chinese and Thai."""

import re

_RUN = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff\uff66-\uff9f]+")


def is_unspaced(text: str) -> bool:
    return bool(_RUN.search(text))


def segments(text: str) -> list[str]:
    """The words and the marks between them, by Unicode's rules and ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(text, "und"))


def spaced(text: str) -> str:
    """With spaces around the words of such scripts. Other text stays as it is."""
    return _RUN.sub(lambda run: f" {' '.join(segments(run[0]))} ", text)
