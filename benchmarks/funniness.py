"""Rate captions blind: make a sheet for readers, and score what they return.

python benchmarks/funniness.py sheet FOLDER --pictures DIR... --captions NAME=TABLE... [--contest RATINGS]
python benchmarks/funniness.py score FOLDER

A TABLE is the captions.csv of `wisecrack caption`, or a method's Parquet file.
RATINGS is a Parquet table of contest, rank and caption, from which a cartoon named after its contest gets
two anchors. Give the readers FOLDER/sheet and nothing else: the key lies beside it.
"""

import argparse
import random
import textwrap
from itertools import combinations
from pathlib import Path

import polars as pl
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy.stats import binomtest

from wisecrack.paths import WRITER
from wisecrack.prompting.originality import LearnedLines

JOKE = 3
SIDE, PICTURES_ON_A_PAGE = 480, 3
INSTRUCTIONS = """\
# Rate these captions

Each page_NN.jpg shows pictures, with numbered captions beside each. captions.txt has them as text.
Look at each picture, and rate each caption for how funny it is as a caption of this picture.

| Rating | Means |
|---|---|
| 1 | Not a joke, nonsense, or about things that are not in the picture |
| 2 | Fits the picture but is flat, or a joke that does not work |
| 3 | A real, if mild, joke that fits |
| 4 | Good: you would share it |
| 5 | Could win a contest |

Also mark `absent` 1 if the caption takes something to be in the picture that is not there, such as a dog
where there is a cat. What a joke places outside the picture (a boss, last Tuesday) does not count. Otherwise
mark 0.

Write ratings_NAME.csv in this folder, with your own name for NAME: the header `number,rating,absent`, and
a row for every caption. Work alone, and read no one else's ratings.
"""


def make_sheet(
    folder: Path, pictures: list[Path], captions: list[str], contest: Path | None, instructions: Path | None
) -> None:
    paths = {path.name: path for place in pictures for path in place.iterdir()}
    key = pl.concat(_system(*entry.split("=", 1)) for entry in captions)
    if contest:
        key = pl.concat([key, _anchors(contest, key["image"].unique().to_list())])
    lines = key.select("image", "caption").drop_nulls().unique().sort("image", "caption")
    lines = lines.sample(fraction=1, shuffle=True, seed=0).sort("image", maintain_order=True)
    lines = lines.with_row_index("number", offset=1)

    (sheet := folder / "sheet").mkdir(parents=True)
    key.join(lines, ["image", "caption"], "left").write_csv(folder / "key.csv")
    (sheet / "INSTRUCTIONS.md").write_text(
        instructions.read_text(encoding="utf-8") if instructions else INSTRUCTIONS, encoding="utf-8"
    )
    blocks = [
        (paths[name], [f"{number}. {text}" for number, text in own.select("number", "caption").iter_rows()])
        for (name,), own in lines.group_by("image", maintain_order=True)
    ]
    (sheet / "captions.txt").write_text("\n\n".join("\n".join(own) for _, own in blocks), encoding="utf-8")
    for page, start in enumerate(range(0, len(blocks), PICTURES_ON_A_PAGE), start=1):
        _page(blocks[start : start + PICTURES_ON_A_PAGE]).save(sheet / f"page_{page:02}.jpg", quality=88)


def _system(name: str, table: str) -> pl.DataFrame:
    """A picture that got no caption stays, and counts as no joke."""
    wide = pl.read_parquet(table) if table.endswith(".parquet") else pl.read_csv(table, infer_schema=False)
    columns = [column for column in ("caption", "caption_2", "caption_3") if column in wide.columns]
    image = pl.col("image_id" if "image_id" in wide.columns else "image").str.extract("([^/]+)$")
    return pl.concat(
        wide.select(system=pl.lit(name), image=image, place=place, caption=column)
        for place, column in enumerate(columns, start=1)
    )


def _anchors(contest: Path, names: list[str]) -> pl.DataFrame:
    ranked, draw, rows = pl.read_parquet(contest).sort("rank"), random.Random(0), []
    for name in sorted(names):
        own = ranked.filter(pl.col("contest").cast(pl.String) == Path(name).stem)
        if own.is_empty():
            continue
        middle = own.sort((pl.col("rank") - pl.col("rank").max() / 2).abs(), maintain_order=True)
        for system, band in (("contest, top ten", own), ("contest, middle", middle)):
            rows.append((system, name, 1, draw.choice(band["caption"].head(10).to_list())))
    schema = pl.Schema({"system": pl.String, "image": pl.String, "place": pl.Int32, "caption": pl.String})
    return pl.DataFrame(rows, schema, orient="row")


def _page(blocks: list[tuple[Path, list[str]]]) -> Image.Image:
    page = Image.new("RGB", (1200, (SIDE + 20) * len(blocks)), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(19)
    for row, (path, lines) in enumerate(blocks):
        top = row * (SIDE + 20)
        with Image.open(path) as picture:
            page.paste(ImageOps.contain(picture.convert("RGB"), (SIDE + 80, SIDE)), (0, top))
        text = "\n".join(textwrap.fill(line, 64, subsequent_indent="      ") for line in lines)
        pen.multiline_text((SIDE + 100, top + 5), text, "black", font, spacing=8)
        pen.line([(0, top + SIDE + 10), (page.width, top + SIDE + 10)], "gray", 2)
    return page


def score(folder: Path) -> None:
    key = pl.read_csv(folder / "key.csv")
    readers = {path.stem: pl.read_csv(path) for path in sorted(folder.glob("sheet/ratings_*.csv"))}
    for name, ratings in readers.items():
        if unrated := set(key["number"].drop_nulls()) - set(ratings["number"]):
            raise SystemExit(f"{name}.csv has no rating for caption {min(unrated)}")
    if not readers:
        raise SystemExit(f"{folder / 'sheet'} has no ratings_NAME.csv yet")
    for (one, first), (other, second) in combinations(readers.items(), 2):
        agreement = first.join(second, "number").select(pl.corr("rating", "rating_right")).item()
        print(f"{one} and {other} agree at r = {agreement:.2f}")

    rated = pl.concat(
        key.join(ratings, "number", "left").with_columns(reader=pl.lit(name))
        for name, ratings in readers.items()
    ).with_columns(pl.col("rating").fill_null(1), pl.col("absent").fill_null(0))
    learned = LearnedLines.of(WRITER)
    print("| System | Pictures | Mean | First is a joke | One of them is | Absent thing | Lifted |")
    print("|---|---|---|---|---|---|---|")
    for (system,), own in rated.group_by("system", maintain_order=True):
        lifted = {text for text in own["caption"].drop_nulls() if learned.has(text)}
        is_joke = (pl.col("rating") >= JOKE) & ~pl.col("caption").is_in(list(lifted))
        first, count = own.filter(place=1), own["image"].n_unique()
        shares = [
            first.select(is_joke.mean()).item(),
            own.group_by("reader", "image").agg(joke=is_joke.any())["joke"].mean(),
            first["absent"].mean(),
        ]
        cells = [system, count, f"{first['rating'].mean():.2f}", *(_share(each, count) for each in shares)]
        print("|", " | ".join(map(str, [*cells, f"{len(lifted)} of {own['caption'].n_unique()}"])), "|")


def _share(share: float, pictures: int) -> str:
    """The readers' mean. They see the same pictures, so only the pictures narrow the interval."""
    low, high = binomtest(round(share * pictures), pictures).proportion_ci(method="wilson")
    return f"{share:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["sheet", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pictures", type=Path, nargs="+", default=[])
    parser.add_argument("--captions", nargs="+", default=[])
    parser.add_argument("--contest", type=Path)
    parser.add_argument("--instructions", type=Path, help="other questions for the readers")
    options = parser.parse_args()
    if options.action == "score":
        score(options.folder)
    elif options.pictures and options.captions:
        make_sheet(options.folder, options.pictures, options.captions, options.contest, options.instructions)
    else:
        parser.error("a sheet needs --pictures and --captions")


if __name__ == "__main__":
    main()
