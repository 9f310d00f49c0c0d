from pathlib import Path

import pytest
from snakemake.cli import get_argument_parser, parse_config

from wisecrack.cli.arguments import for_snakemake
from wisecrack.errors import WisecrackError
from wisecrack.workflow.layers import load_settings


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.yaml": "seed: 1", "b.yaml": "seed: 2", "bad.yaml": "seed: ["}.items():
        Path(name).write_text(text)


def parsed(line):
    return get_argument_parser().parse_args(for_snakemake(line.split()))


@pytest.mark.parametrize(
    "line",
    [
        "one two -n --config seed=3 candidates=4 --configfile a.yaml b.yaml",
        "--config seed=3 one candidates=4 --configfile a.yaml b.yaml two -n",
        "--cores 2 two -n --config seed=3 candidates=4 one --configfile a.yaml b.yaml",
        "--config=seed=3 --configfile=a.yaml -n -C candidates=4 --configfile b.yaml -- one two",
    ],
)
def test_the_order_of_the_words_does_not_matter(line):
    got = parsed(line)

    assert (got.targets, got.config, got.dryrun) == (["one", "two"], ["seed=3", "candidates=4"], True)
    assert got.configfile == [Path("a.yaml"), Path("b.yaml")]


def test_dotted_keys_reach_the_settings():
    line = "--config training.epochs=2 models.smolvlm.source=me/m:9b splits.train=0.5 splits.dev=0"

    settings = load_settings(parse_config(parsed(line).config))

    assert (settings.training.epochs, settings.models["smolvlm"].source) == (2, "me/m:9b")
    assert (settings.splits.train, settings.splits.dev) == (0.5, 0)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--configfile nope.yaml", "cannot read nope.yaml"),
        ("--configfile a.yaml bad.yaml", "cannot read bad.yaml"),
        ("--config n=3", "no setting named 'n'"),
        ("--config training.=3", "no setting named 'training.'"),
    ],
)
def test_what_snakemake_would_crash_on_is_named(line, cause):
    with pytest.raises(WisecrackError, match=cause):
        parsed(line)
