"""A model that is asked through files, which the loopback server's logic answers as vLLM would."""

import json
import subprocess
import sys

import polars as pl
import pytest
from tokenizers import Tokenizer

from drawing import draw_blocks
from loopback_server import LoopbackServer
from studies import Study
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.hosted.files_backend import open_folder
from wisecrack.models.hosted.server import Server
from wisecrack.models.interface import Picture, Request, Sampling
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Listing, Statement
from wisecrack.prompting.prompts import Prompt

MODEL = "acme/joker-70b"
REQUESTS = [Request(None, (f"Say {number}.",), Sampling(20), 0) for number in range(7)]


@pytest.fixture
def engine():
    with LoopbackServer() as server:
        yield server


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def replies_to(requests, engine, model=MODEL):
    for line in lines_of(requests):
        status, body = engine.answer(engine.receive(json.dumps(line["body"]).encode(), None))
        response = {"status_code": status, "body": body | {"model": model} if status == 200 else None}
        error = None if status == 200 else body
        yield json.dumps({"custom_id": line["custom_id"], "response": response, "error": error})


def answer(folder, number, engine, model=MODEL):
    lines = replies_to(folder / f"requests-{number}.jsonl", engine, model)
    (folder / f"replies-{number}.jsonl").write_text("\n".join(lines))


def opened(folder, source=None, canary=None):
    checkpoint = Checkpoint(source or f"files:{folder.name}", "hosted", "")
    return open_folder(checkpoint, Server(kind="files", folder=folder), canary, folder.parent / "cache")


def ask_in_vain(folder, number, requests=REQUESTS, bias=None, **options):
    with pytest.raises(WisecrackError, match=f"round {number} awaits"):
        opened(folder, **options)[0].generate(requests, bias or {})
    return lines_of(folder / f"requests-{number}.jsonl")


def test_faulty_lines_are_named_and_only_they_are_asked_again(tmp_path, engine, caplog):
    folder = tmp_path / "trips"
    asked = ask_in_vain(folder, 1)
    engine.faults = lambda call: "bad_picture" if call.prompt == "Say 3." else None
    good = list(replies_to(folder / "requests-1.jsonl", engine))
    stranger = good[0].replace(asked[0]["custom_id"], "abc")
    lines = [
        good[0],
        good[0],
        good[1][:-9],
        good[3],
        good[4].replace(MODEL, "other"),
        stranger,
        "",
        *good[5:],
    ]
    (folder / "replies-1.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig") + b"\n\xff\x00")

    assert ask_in_vain(folder, 2) == asked[1:5]
    assert (folder / "problems-1.txt").read_text().splitlines() == [
        "line 2: it repeats an earlier line's custom_id",
        "line 3: it is damaged",
        "line 4: the server refused the request (HTTP 400: bad_picture for None)",
        f"line 5: it is by other, but this folder is for {MODEL}; use another",
        "line 6: its custom_id is not in requests-1.jsonl",
        "line 10: it is damaged",
        "no reply to line 2 of requests-1.jsonl",
        "no reply to line 3 of requests-1.jsonl",
    ]
    assert "and 5 more, in problems-1.txt" in caplog.text

    (folder / "replies-1.jsonl").write_text("\n".join(good[1:3]))
    assert ask_in_vain(folder, 2) == asked[3:5]
    (folder / "replies-1.jsonl").unlink()
    assert ask_in_vain(folder, 2) == asked[3:5]
    engine.faults = lambda _: None
    answer(folder, 2, engine)
    assert all(reply.text for (reply,) in opened(folder)[0].generate(REQUESTS, {}))


def test_a_rerun_repeats_no_request_and_mends_a_line_cut_by_a_kill(tmp_path):
    asked = ask_in_vain(tmp_path / "trips", 1)
    path = tmp_path / "trips/requests-1.jsonl"
    path.write_bytes(path.read_bytes()[:-30])

    assert ask_in_vain(tmp_path / "trips", 1) == asked
    assert not any("model" in line["body"] for line in asked)


def test_folders_share_replies_only_under_one_name(tmp_path, engine):
    ask_in_vain(tmp_path / "a", 1)
    answer(tmp_path / "a", 1, engine)
    assert opened(tmp_path / "a")[1].name == MODEL
    assert len(ask_in_vain(tmp_path / "b", 1)) == len(REQUESTS)

    assert {line["body"]["model"] for line in ask_in_vain(tmp_path / "c", 1, source=MODEL)} == {MODEL}
    answer(tmp_path / "c", 1, engine)
    replies = opened(tmp_path / "c", MODEL)[0].generate(REQUESTS, {})
    assert opened(tmp_path / "d", MODEL)[0].generate(REQUESTS, {}) == replies


def test_an_engine_that_drops_the_bias_is_found_out(tmp_path, engine):
    engine.bias, bias, canary = "drop", {7: -5.0}, (7, " cat")
    assert len(ask_in_vain(tmp_path / "a", 1, bias=bias, canary=canary)) == len(REQUESTS) + 1
    answer(tmp_path / "a", 1, engine)

    with pytest.raises(WisecrackError, match="ignores logit_bias"):
        opened(tmp_path / "a", canary=canary)[0].generate(REQUESTS, bias)


def test_an_empty_reply_costs_one_more_trip_and_a_short_list_none(tmp_path, engine):
    engine.says = lambda prompt, _: "1. A cow is late.\n2. The boss is lost." if "List" in prompt else ""
    folder = tmp_path / "trips"
    prompt = Prompt(name="x", style="joint", question="?", picture=False, sampling=Sampling(50))

    def fill():
        forms = [Statement("Speak.", trim=False), Listing("List.", 3, aligned=False)]
        Asker(opened(folder)[0], 0).fill(prompt, [(Picture("0", tmp_path), form) for form in forms])
        return [len(form.answers) for form in forms]

    for number in (1, 2):
        with pytest.raises(WisecrackError, match=f"round {number} awaits"):
            fill()
        answer(folder, number, engine)

    assert fill() == [0, 2]
    assert len(engine.calls) == 3


def trips_of(run, folder, engine):
    """Answers each round until the run ends well. Gives the number of requests in each."""
    sizes = []
    while (finished := run()).returncode:
        number = len(sizes) + 1
        assert finished.stderr.count(f"round {number} awaits its replies") == 1, finished.stderr[-3000:]
        sizes.append(len(lines_of(folder / f"requests-{number}.jsonl")))
        answer(folder, number, engine)
    assert len({call.digest for call in engine.calls}) == len(engine.calls)
    return sizes


@pytest.mark.slow
def test_the_command_takes_one_trip_for_each_step(tmp_path, engine):
    for number in range(2):
        draw_blocks(tmp_path / f"photos/{number}.png", number)
    engine.says = lambda prompt, _: "Rating: 1" if "Rating:" in prompt else None
    (tmp_path / "own.yaml").write_text("cache: cache")
    command = [sys.executable, "-m", "wisecrack", "caption", "photos", "--model", "files:trips"]

    def run():
        return subprocess.run(
            [*command, "--config", "own.yaml"], cwd=tmp_path, capture_output=True, text=True
        )

    assert trips_of(run, tmp_path / "trips", engine) == [2] * 5  # the last two are the screen's
    assert engine.calls[0].picture.startswith("data:image/jpeg;base64,")
    assert pl.read_parquet(tmp_path / "wisecrack-captions/captions.parquet")["caption"].count() == 2


@pytest.mark.slow
def test_all_methods_and_shards_of_table_2_share_their_trips(tmp_path, tiny, inputs, engine):
    tokenizer = Tokenizer.from_file(str(tiny["smolvlm"] / "tokenizer.json"))
    engine.vocabulary = {token: tokenizer.decode([token]) for token in range(tokenizer.get_vocab_size())}
    server = {"kind": "files", "folder": "trips"}
    model = {"source": "files:trips", "server": server, "tokenizer": str(tiny["smolvlm"])}
    study = Study(tmp_path).configure(
        **inputs,
        models={"big": model, "siglip": {"source": str(tiny["siglip"])}},
        teacher="big",
        resolver="big",
        candidates=3,
        shard_size=2,
        penalty={"source": "built_in"},
        table2=["simple", "ircot", "ircot_lb"],
    )

    sizes = trips_of(lambda: study.snakemake("results/table2.csv", check=False), tmp_path / "trips", engine)

    assert sizes == [6, 3, 7, 6, 6]  # the third round has the proof of the bias
    assert study.table("table2").select("model", "n_images").rows() == [(MODEL, 3)] * 3
