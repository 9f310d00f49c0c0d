"""The workflow with its teacher behind a server on loopback."""

from collections import Counter

import polars as pl
import pytest
from tokenizers import Tokenizer

from drawing import draw_blocks
from loopback_server import LoopbackServer, random_faults
from studies import Study

KEY = "sk-loopback-0123456789abcdef"
PRICE = {"input": 2, "output": 10}


@pytest.fixture
def server(tiny):
    tokenizer = Tokenizer.from_file(str(tiny["smolvlm"] / "tokenizer.json"))
    vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    with LoopbackServer(vocabulary=vocabulary, key=KEY) as server:
        yield server


@pytest.fixture
def hosted(tmp_path, tiny, inputs, server):
    def make(**settings):
        connection = {"url": server.url, "key_variable": "LOOPBACK_KEY", "price": PRICE} | settings
        model = {"source": "joker-1", "server": connection, "tokenizer": str(tiny["smolvlm"])}
        return Study(tmp_path / "study", environment={"LOOPBACK_KEY": KEY}).configure(
            **inputs,
            models={"joker": model, "siglip": {"source": str(tiny["siglip"])}},
            teacher="joker",
            resolver="joker",
            candidates=4,
            penalty={"min_pictures": 2},
            table2=["simple", "ircot", "ircot_lb"],
        )

    return make


def costs(study, name):
    return pl.read_csv(study.folder / f"results/{name}.csv")


def files_holding_the_key(study):
    return [path for path in study.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_run_is_estimated_first_accounted_for_after_and_leaves_no_key(hosted, server):
    study = hosted()
    study.snakemake("results/cost_estimate.csv")
    assert not server.calls

    study.snakemake("results/table2.csv")

    assert study.table("table2").select("model", "n_images").rows() == [("joker-1", 3)] * 3
    spent, estimated = costs(study, "cost"), costs(study, "cost_estimate")
    dollars = (
        sum(call.usage["prompt_tokens"] * 2 + call.usage["completion_tokens"] * 10 for call in server.calls)
        / 1e6
    )
    assert spent["cost"].sum() == pytest.approx(dollars)
    assert spent["requests"].sum() == len(server.calls)
    assert set(spent["step"]) == set(estimated["step"])
    assert dollars < estimated["cost"].sum()
    assert estimated["requests"].sum() == len(server.calls) - 1  # the proof of the bias
    assert files_holding_the_key(study) == []


def test_a_server_that_drops_the_bias_gives_no_biased_row(hosted, server):
    server.bias = "drop"
    study = hosted().configure(penalty={"source": "built_in"})

    printed = study.snakemake("results/resolutions/ircot_lb.parquet", check=False)

    assert "Error: joker-1: the server ignores logit_bias" in printed.stderr
    assert not (study.folder / "results/resolutions/ircot_lb.parquet").exists()


def test_a_bad_key_stops_the_run_and_is_written_nowhere(hosted, server):
    server.key = "another"
    study = hosted()

    printed = study.snakemake("results/descriptions.parquet", check=False)

    assert "Error: joker-1" in printed.stderr
    assert KEY not in printed.stderr
    assert files_holding_the_key(study) == []


def test_the_cap_stops_a_run_which_carries_on_when_it_is_raised(hosted, server):
    study = hosted(concurrency=1, longest_side=32).configure(spending_cap=0.008)

    printed = study.snakemake("results/descriptions.parquet", check=False)

    assert "spending_cap" in printed.stderr
    assert 0 < costs(study, "cost")["cost"].sum() <= 0.008
    study.configure(spending_cap=1).snakemake("results/descriptions.parquet")
    assert len(server.calls) == 2 * 9


@pytest.mark.slow
def test_393_pictures_survive_faults_in_three_replies_of_ten(hosted, server, tmp_path):
    for seed in range(393):
        draw_blocks(tmp_path / f"many/{seed}.png", seed)
    passing, refused = random_faults(0.3), []

    def faults(call):
        if len(refused) < 5 and call.picture not in refused:
            refused.append(call.picture)
        return "refusal" if call.picture in refused else passing(call)

    server.faults = faults
    study = hosted(concurrency=32, timeout=1, price=None)
    study.configure(
        images=str(tmp_path / "many"), captions=None, splits={"train": 0, "dev": 0}, candidates=20
    )

    study.snakemake("results/captions/ircot.parquet")

    failed = study.table("captions/ircot").filter(status="failed")
    assert failed["reason"].to_list() == ["description: the model's reply is a refusal"] * 5
    assert study.table("candidates/ircot").filter(status="ok").height == 388 * 20
    assert sum(call.fault is not None for call in server.calls) > 0.25 * len(server.calls)
    finished = Counter(call.digest for call in server.calls if call.usage and call.fault is None)
    assert set(finished.values()) == {1}
