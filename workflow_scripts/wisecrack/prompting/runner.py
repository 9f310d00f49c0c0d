"""Runs one step of any chain.

A row is a picture with the text of each step that was asked once. Its `items` hold the texts of the steps
that were asked for each item, and `given` has the user's own replies to this step.
"""

from collections.abc import Sequence
from functools import partial

from wisecrack.errors import WisecrackError
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.chain import ReplyKind, plural
from wisecrack.prompting.forms import Form, Lines, Listing, Reasoned, Statement
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.replies import reasoning_and_caption
from wisecrack.prompting.rows import Row, answered, is_ok


def run_step(
    rows: Sequence[Row], asker: Asker, name: str, prompt: Prompt, reply: ReplyKind, count: int | None = None
) -> list[Row]:
    """A row for each reply, with its `index` and its text under `name`. A picture with none has failed."""
    if prompt.picture and not asker.sees and not prompt.variables - {"count"}:
        raise WisecrackError(
            f"the prompt {prompt.name} reads no earlier step, and its model is not shown the picture; "
            "give that step to the eye"
        )
    corrected = [row for row in rows if _is_corrected(row)]
    asked = [row for row in rows if not _is_corrected(row)]
    if count:
        asked = [each for row in asked for each in _one_for_each_item(row)]
    results = answered(asked, asker, prompt, partial(_form, asker, prompt, reply, count), name)
    results = [_completed(row, name, reply) if is_ok(row) else row for row in results]
    if any("parent" in row for row in asked):
        results = _renumbered(results)
    for row in corrected:
        for index, text in enumerate(row["given"] if count or row.get("items") else row["given"][:1]):
            asker.record(sha256=row["sha256"], model="a correction", beta=None, reply=text)
            results.append(
                {**row, "index": index, name: text, "corrected": True, "status": "ok", "reason": None}
            )
    return results


def _is_corrected(row: Row) -> bool:
    """A correction stands even if an earlier step failed. Only an unreadable file has no split."""
    return bool(row.get("given") and (is_ok(row) or row.get("split")))


def _one_for_each_item(row: Row) -> list[Row]:
    """A count after a count multiplies the items."""
    if not is_ok(row) or not row.get("items"):
        return [row]
    return [{**row, "items": None, "parent": item} for item in row["items"]]


def _form(asker: Asker, prompt: Prompt, reply: ReplyKind, count: int | None, row: Row) -> Form:
    # A correction may have no text for the steps before it.
    row = {name: "" if value is None else value for name, value in row.items()}
    items = [{name: text or "" for name, text in item.items()} for item in row.get("items") or [{}]]
    facts = {
        **row,
        **{name: text or "" for name, text in row.get("parent", {}).items()},
        "count": count or len(items),
    }
    facts |= {plural(name): [item[name] for item in items] for name in items[0]}
    match reply:
        case "prose":
            return Statement(prompt.render(facts), trim=prompt.style == "stepwise")
        case "reasoned":
            return Reasoned(prompt.render(facts))
        case "list":
            return Listing(prompt.render(facts), facts["count"], aligned=not count)
        case "line":
            questions = [prompt.render(facts | item) for item in items] * (count or 1)
            return Lines(questions, prompt.opening, prompt.least_items, asker.learned)


def _completed(row: Row, name: str, reply: ReplyKind) -> Row:
    if reply == "reasoned":
        parts = reasoning_and_caption(row[name])
        return {**row, "reasoning": parts["reasoning"], name: parts["caption"]}
    return {**row, **(row["items"][row["index"]] if row.get("items") else row.get("parent", {}))}


def _renumbered(rows: Sequence[Row]) -> list[Row]:
    """A picture has failed only if each of its items has."""
    usable: dict[str, list[Row]] = {}
    for row in filter(is_ok, rows):
        usable.setdefault(row["image_id"], []).append(row)
    failures = {row["image_id"]: row for row in rows if row["image_id"] not in usable}
    numbered = ({**row, "index": index} for own in usable.values() for index, row in enumerate(own))
    return [*numbered, *failures.values()]
