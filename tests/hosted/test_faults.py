import email.utils
import logging
import socket
import time
import traceback
from collections import Counter
from itertools import groupby

import pytest

from drawing import draw_blocks
from loopback_server import PASSING, random_faults
from wisecrack.data.store import Store, file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models.cached import CachedModel
from wisecrack.models.hosted.answer_store import AnswerStore
from wisecrack.models.hosted.ledger import spending
from wisecrack.models.interface import Reply, Request, Sampling
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import load_prompt
from wisecrack.prompting.runner import run_step
from wisecrack.prompting.selection import select

KEY = "sk-test-0123456789abcdef"


def jokes(count):
    return [Request(None, (f"Joke {number}.",), Sampling(20), seed=1) for number in range(count)]


def first_try(fault):
    return lambda call: None if call.attempt else fault


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_tried_again(ask, loopback, fault):
    loopback.faults = first_try(fault)
    [[reply]] = ask(jokes(1), timeout=0.5)
    assert reply.text
    assert [call.fault for call in loopback.calls] == [fault, None]


@pytest.mark.parametrize("fault", ["refusal", "filtered", "blocked", "flagged"])
def test_a_refusal_is_a_reply(ask, loopback, fault):
    loopback.faults = first_try(fault)
    assert ask(jokes(1)) == [[Reply("", refused=True)]]


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("fault", ["abort", "error"])
def test_an_answer_that_the_server_broke_off_is_asked_again(ask, loopback, fault, batch):
    loopback.faults = first_try(fault)
    [[reply]] = ask(jokes(1), batch=batch)
    assert reply.text.endswith(".")
    assert [call.fault for call in loopback.calls] == [fault, None]


@pytest.mark.parametrize("batch", [False, True])
def test_a_rejected_call_names_its_picture(ask, loopback, pictures, batch):
    loopback.faults = lambda call: "bad_picture" if call.prompt == "Joke 2." else None
    requests = [Request(picture, (f"Joke {n}.",), Sampling(20), 1) for n, picture in enumerate(pictures)]
    with pytest.raises(WisecrackError, match="HTTP 400") as caught:
        ask(requests, batch=batch)
    assert str(caught.value).endswith(str(pictures[2].path))


def test_retry_after_is_obeyed(ask, loopback):
    loopback.faults, loopback.retry_after = first_try("rate_limit"), "0.2"
    ask(jokes(1))
    assert loopback.calls[1].time - loopback.calls[0].time >= 0.2


def test_a_retry_after_beyond_the_patience_is_not_cut_short(ask, loopback):
    loopback.faults = first_try("rate_limit")
    loopback.retry_after = email.utils.formatdate(time.time() + 3600, usegmt=True)
    with pytest.raises(WisecrackError, match="HTTP 429"):
        ask(jokes(1))
    assert len(loopback.calls) == 1


def test_a_fault_that_outlasts_the_patience_costs_only_its_own_call(connect, ask, loopback):
    requests = [Request(None, ("Good.", "Bad."), Sampling(20), 1), *jokes(30)]
    loopback.faults = lambda call: "server_error" if call.prompt == "Bad." else None
    answered = {}
    with pytest.raises(WisecrackError, match=r"gpt: 1 of the calls got no answer.*HTTP 500"):
        answered.update(connect().generate(requests, {}))
    assert set(answered) == set(range(1, 31))

    loopback.faults, loopback.calls = lambda call: None, []
    ask(requests)
    assert [call.prompt for call in loopback.calls] == ["Bad."]


def test_a_server_that_fails_everything_is_not_asked_everything(ask, loopback):
    loopback.faults = lambda call: "server_error"
    with pytest.raises(WisecrackError, match="500 of the calls"):
        ask(jokes(500), concurrency=4, patience=0.01)
    assert len({call.prompt for call in loopback.calls}) <= 16


def test_a_server_that_is_not_there_is_not_waited_for(ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(WisecrackError, match=r"cannot connect.*the server is running"):
            ask(jokes(100), url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", patience=60)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("bad_key", "refused the key"),
        ("quota", "quota is spent"),
        ("unknown_model", "no such model"),
        ("refused_bias", "refused logit_bias"),
        ("all_reasoning", "reasoning_effort"),
    ],
)
def test_a_lasting_fault_stops_at_once_and_keeps_what_was_in_flight(connect, loopback, fault, words):
    loopback.faults = lambda call: fault if len(loopback.calls) > 2 else None
    loopback.delay = 0.1
    answered = {}
    with pytest.raises(WisecrackError, match=words) as caught:
        answered.update(connect(concurrency=4).generate(jokes(200), {}))
    assert "\n" not in str(caught.value)
    assert len(answered) == sum(call.fault is None for call in loopback.calls) > 0
    assert len(loopback.calls) < 30
    assert not any(call.attempt for call in loopback.calls)


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (200, {"error": "Unknown route (POST /chat/completions)"}, "Unknown route.*server.url"),
        (200, {"error": {"code": 402, "message": "Add credits"}}, "quota is spent.*Add credits"),
        (200, b"<html>Welcome</html>", "Welcome.*server.url"),
        (500, {"error": {"message": "image input is not supported - hint: mmproj"}}, "image input"),
        (500, {"error": "this model is missing data required for image input"}, "missing data"),
        (501, {"error": "No chat here"}, "No chat here"),
        (429, {"error": {"message": "Request too large for gpt"}}, "too large"),
    ],
)
def test_an_error_that_cannot_pass_is_shown_at_once_and_costs_nothing(
    ask, loopback, cache, status, body, words
):
    loopback.faults = lambda call: (status, body)
    with pytest.raises(WisecrackError, match=words):
        ask(jokes(1), price={"input": 1, "output": 1})
    assert (len(loopback.calls), spending(cache)) == (1, [])


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 502, "message": "Gremlins"}},
        {"error": {"type": "overloaded_error", "message": "Gremlins"}},
        {"choices": [{"error": {"message": "Gremlins"}, "message": {"content": "When"}}]},
        {"status": "Gremlins"},
    ],
)
def test_a_passing_error_with_status_200_is_tried_again_and_then_shown(ask, loopback, body, batch):
    loopback.faults = lambda call: (200, body)
    with pytest.raises(WisecrackError, match="Gremlins"):
        ask(jokes(1), batch=batch, patience=0.05)
    assert len(loopback.calls) > 3


def test_an_unknown_500_gets_the_whole_patience_only_from_a_server_that_has_answered(connect, loopback):
    backend, good = connect(), jokes(2)[1:]
    loopback.faults = lambda call: "server_error" if call.prompt == "Joke 0." else None
    with pytest.raises(WisecrackError, match="HTTP 500"):
        list(backend.generate(jokes(1), {}))
    assert len(loopback.calls) == 6
    list(backend.generate(good, {}))
    with pytest.raises(WisecrackError, match="HTTP 500"):
        list(backend.generate(jokes(1), {}))
    assert len(loopback.calls) > 6 + 1 + 12


@pytest.mark.parametrize(
    "answer",
    [
        (403, {"error": {"code": 403, "message": "No", "metadata": {"flagged_input": "Joke"}}}),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    ],
)
def test_a_providers_own_kind_of_block_is_a_refusal_that_is_kept(ask, loopback, answer):
    loopback.faults = lambda call: answer
    assert ask(jokes(1)) == ask(jokes(1)) == [[Reply("", refused=True)]]
    assert len(loopback.calls) == 1


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("nothing", ["", " \n", "<think>Hm.</think>", "<think>Hm"])
def test_a_mended_server_is_asked_again_for_its_empty_answers_alone(ask, loopback, nothing, batch):
    loopback.says = lambda prompt, luck: nothing if prompt == "Joke 0." else "Old."
    assert ask(jokes(2), batch=batch) == [[Reply("")], [Reply("Old.")]]
    loopback.says = lambda prompt, luck: "New."
    assert ask(jokes(2), batch=batch) == [[Reply("New.")], [Reply("Old.")]]
    assert len(loopback.calls) == 3


def test_an_empty_answer_that_was_stored_reads_as_missing(cache):
    Store(cache, "answers").write_json("key", vars(Reply("")))
    assert AnswerStore(cache, None).read("key") is None


def test_an_interrupted_step_wastes_no_answer(connect, ask, loopback):
    loopback.delay = 0.02
    replies = connect().generate(jokes(40), {})
    next(replies)
    replies.close()
    assert len(loopback.calls) < 40
    ask(jokes(40))
    assert len(loopback.calls) == 40


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("fault", ["bad_key", "quota", "server_error", "echo_key"])
def test_the_key_reaches_no_file_log_or_message(ask, loopback, tmp_path, monkeypatch, caplog, fault, batch):
    monkeypatch.setenv("MY_KEY", KEY)
    caplog.set_level(logging.DEBUG, "wisecrack")
    loopback.key, loopback.faults = KEY, lambda call: fault
    try:
        said = repr(ask(jokes(1), key_variable="MY_KEY", batch=batch, patience=0.01))
    except WisecrackError:
        said = traceback.format_exc()
    assert loopback.calls[0].authorization == f"Bearer {KEY}"
    files = "".join(path.read_text("latin-1") for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in said + caplog.text + files


@pytest.mark.parametrize("count", [24, pytest.param(393, marks=pytest.mark.slow)])
def test_the_chain_loses_only_lasting_refusals_when_three_replies_in_ten_go_wrong(
    connect, loopback, cache, tmp_path, count
):
    paths = [draw_blocks(tmp_path / f"{seed}.png", seed) for seed in range(count)]
    rows = [{"image_id": path.name, "sha256": file_digest(path), "path": str(path)} for path in paths]
    mishaps = random_faults(0.3)
    loopback.faults = lambda call: "refusal" if call.picture == loopback.calls[0].picture else mishaps(call)
    teacher = Asker(CachedModel("gpt", lambda: connect(concurrency=16, timeout=1.5), cache), seed=0)

    def prompt(name):
        return load_prompt([RESOURCES / "prompts/en"], "joint", name)

    def with_lists(rows, name, *columns):
        by_picture = [list(own) for _, own in groupby(rows, lambda row: row["image_id"])]
        return [
            own[0] | {name: [{key: row.get(key) for key in columns} for row in own]} for own in by_picture
        ]

    rows = [row | {"status": "ok"} for row in rows]
    for name in ("description", "incongruity"):
        rows = run_step(rows, teacher, name, prompt(name), "prose")
    rows = run_step(rows, teacher, "resolution", prompt("resolutions"), "list", 20)
    rows = run_step(with_lists(rows, "items", "resolution"), teacher, "caption", prompt("candidates"), "list")
    captions = select(with_lists(rows, "candidates", "caption"), teacher, prompt("selection"))

    lost = [row["reason"] for row in captions if row["status"] != "ok"]
    assert lost == ["description: the model's reply is a refusal"]
    assert len(captions) == count
    assert max(Counter(call.digest for call in loopback.calls if call.usage).values()) == 1
