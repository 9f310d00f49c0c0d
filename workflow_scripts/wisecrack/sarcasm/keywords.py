"""The sets of keywords that second sentences must hold. The Snakefile imports this, so it is light."""

from collections.abc import Sequence
from typing import Literal

Keywords = Literal["both", "tags", "consequence"]

# These fit half of all photos, and say nothing of this one.
_VAGUE = {
    *("person", "people", "man", "men", "woman", "women", "boy", "girl"),
    *("group", "couple", "bunch", "variety"),
    *("cartoon", "image", "picture", "photo", "illustration", "drawing", "scene", "area", "background"),
    *("foreground", "front", "top", "side", "center", "middle", "piece", "stack"),
}


def keyword_sets(kind: Keywords, tags: Sequence[str], consequence: str | None) -> list[list[str]]:
    """Each tag alone and all of them together, and then the consequence after each, as far as `kind` says."""
    objects = [[tag] for tag in tags] + ([list(tags)] if len(tags) > 1 else [])
    if kind == "tags":
        return objects
    assert consequence
    if kind == "consequence" or not objects:
        return [[consequence]]
    # "toilet, clogged toilet" would only get a sentence that says it twice.
    sets = ([tag for tag in some if f" {tag} " not in f" {consequence} "] + [consequence] for some in objects)
    return [list(keywords) for keywords in dict.fromkeys(map(tuple, sets))]


def chosen_tags(detected: Sequence[str], nouns: Sequence[str], *, named_only: bool) -> list[str]:
    """The objects to write about, best first. With none, as in most drawings, the caption's nouns do."""
    objects = [name for name in detected if name not in _VAGUE]
    # A detector's surest object can be one in a corner, or wrong. One that the caption names too is neither.
    named = [name for name in objects if {name.split()[-1] + end for end in ("", "s", "es")} & set(nouns)]
    kept = named if named_only else [*named, *objects]
    return list(dict.fromkeys(kept or [noun for noun in nouns if noun not in _VAGUE] or detected))
