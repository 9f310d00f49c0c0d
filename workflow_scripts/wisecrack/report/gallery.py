"""The gallery: one HTML file that opens offline and can be sent to someone."""

import base64
import gzip
import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import jinja2
import polars as pl

from wisecrack.data.atomic import replacing
from wisecrack.paths import RESOURCES
from wisecrack.prompting.rows import step_columns
from wisecrack.report.gallery_finding import finding, glossary
from wisecrack.report.gallery_plot import interval_plot
from wisecrack.report.gallery_records import MethodResults, picture_records, without_folders
from wisecrack.report.openings import Opening, repeated_openings

__all__ = ["MethodResults", "top_words", "write_gallery"]

PARTS = RESOURCES / "gallery"
# Joined in this order into one module, so each may use what the ones before it declare.
SCRIPTS = (
    *("page.js", "storage.js", "search.js", "save.js"),
    *("corrections.js", "chain.js", "history.js", "picture_list.js"),
)
STYLES = ("page.css", "summary.css", "pictures.css")
PENALTY_WORDS_SHOWN = 30


def write_gallery(
    path: Path,
    *,
    images: pl.DataFrame,
    methods: Sequence[MethodResults],
    table: pl.DataFrame | None,
    penalty_words: Mapping[str, float],
    cache: Path,
    differences: pl.DataFrame | None = None,
    correctable: bool = True,
    hidden: Collection[str] = (),
) -> None:
    """Write the page for `images`, in their order, keeping their previews under `cache`.

    The `differences` are the table's paired ones, without which the page names no winner.
    The `hidden` texts are in the file, but show only after a click.
    """
    pictures, chains = picture_records(images, methods, cache, hidden)
    rows = [] if table is None else _table_rows(table, methods)
    panels = interval_plot(rows, [] if differences is None else differences.fill_nan(None).to_dicts())
    scenes = [method.scene for method in methods if correctable and method.scene is not None]
    script, style = _joined(SCRIPTS), _joined(STYLES)
    page = _template().render(
        script=script,
        script_hash=_policy_hash(script),
        style=style,
        style_hash=_policy_hash(style),
        methods=[
            {"label": method.label, "model": without_folders(method.model), "biased": method.biased}
            for method in methods
        ],
        rows=rows,
        panels=panels,
        finding=finding(rows, panels),
        glossary=glossary([method.label for method in methods]),
        openings=[(method.label, _openings(method, hidden)) for method in methods],
        top_penalties=[
            (word, penalty_words[word]) for word in top_words(penalty_words) if word not in hidden
        ],
        penalties={word: weight for word, weight in penalty_words.items() if word not in hidden},
        pictures=pictures,
        correctable=[*dict.fromkeys(name for scene in scenes for name in step_columns(scene))],
        chains=_packed(chains),
    )
    with replacing(path) as draft:
        # The policy's hashes cover the exact bytes of the script and the style.
        draft.write_bytes(page.encode())


def top_words(penalty_words: Mapping[str, float]) -> list[str]:
    return sorted(penalty_words, key=lambda word: -penalty_words[word])[:PENALTY_WORDS_SHOWN]


def _openings(method: MethodResults, hidden: Collection[str]) -> list[Opening]:
    """A hidden caption is not quoted, but counts in the shares' total."""
    captions = method.captions["caption"].drop_nulls()
    return repeated_openings(["" if caption in hidden else caption for caption in captions])


def _table_rows(table: pl.DataFrame, methods: Sequence[MethodResults]) -> list[dict[str, object]]:
    labels = {method.name: method.label for method in methods}
    return [
        row
        | {
            "label": labels.get(row["method"], row["paper_label"] or row["method"]),
            "model": without_folders(row["model"] or ""),
        }
        for row in table.fill_nan(None).iter_rows(named=True)
    ]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PARTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment.get_template("page.html.j2")


def _joined(names: Sequence[str]) -> str:
    return "\n".join((PARTS / name).read_text(encoding="utf-8") for name in names)


def _policy_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _packed(value: object) -> str:
    """JSON, gzipped: at 20 candidates a method, the chains would outweigh the pictures."""
    text = json.dumps(value, ensure_ascii=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
