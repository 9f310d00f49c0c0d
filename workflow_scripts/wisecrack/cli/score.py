"""`wisecrack score`."""

import json
import math
from pathlib import Path
from typing import Literal

import click

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.metrics import TEXT_METRICS


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print n, self_cider, mbleu and div1 as JSON.")
@click.option(
    "--tokenizer",
    type=click.Choice(["simple", "ptb", "icu"]),
    default="simple",
    show_default=True,
    help="ptb is pycocoevalcap's, for comparing with other papers. It needs Java. icu also splits Japanese, "
    "Chinese and Thai, and needs --corpus.",
)
@click.option(
    "--corpus",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Plain captions in COCO's layout, which SelfCIDEr weighs by. [default: COCO val2017, in English]",
)
def score(file: Path, as_json: bool, tokenizer: Literal["simple", "ptb", "icu"], corpus: Path | None) -> None:
    """Measure how much a set of captions differ from one another.

    FILE holds one caption a line, or is a table with a caption column (CSV, TSV, Excel, Parquet, JSON
    Lines or COCO's JSON), a Flickr token file, or a folder with a metadata.jsonl or .txt captions.
    Higher is better for SelfCIDEr and Div-1, and lower for mBLEU. Fewer captions always
    score better, so compare only sets of one size.
    """
    from wisecrack.data.coco import read_coco_documents
    from wisecrack.data.tables import read_captions
    from wisecrack.data.unspaced import is_unspaced
    from wisecrack.evaluation.ngram_counts import NgramCounts, count_ngrams
    from wisecrack.evaluation.specificity import specificity

    captions = read_captions(file)
    if len(captions) < 2:
        raise WisecrackError(f"{file} holds {len(captions)} caption(s), and these scores need at least 2")
    if tokenizer != "icu" and 2 * sum(map(is_unspaced, captions)) > len(captions):
        raise WisecrackError(
            f"{file} is in a script without spaces; give --tokenizer icu and a --corpus in its language"
        )
    counts = NgramCounts.from_table(count_ngrams(read_coco_documents(corpus), tokenizer)) if corpus else None
    result = specificity(captions, tokenizer=tokenizer, counts=counts)
    values = {name: getattr(result, name) for name in TEXT_METRICS}
    if result.self_cider_n < result.n:
        click.echo(f"SelfCIDEr is of a seeded sample of {result.self_cider_n} captions.", err=True)
    if as_json:
        defined = {name: None if math.isnan(value) else value for name, value in values.items()}
        click.echo(json.dumps({"n": result.n, **defined}))
    else:
        click.echo(f"{'Captions':<10} {result.n}")
        for name, metric in TEXT_METRICS.items():
            click.echo(f"{metric.title:<10} {metric.format(values[name])}")
