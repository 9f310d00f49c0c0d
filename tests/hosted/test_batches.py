import json
import subprocess
import sys
import threading

import pytest

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Ledger, Reservation, spending
from wisecrack.models.interface import Reply, Request, Sampling

BATCH = {"batch": True, "price": {"input": 100, "output": 400}}
JOKES = [Request(None, (f"Joke {number}.",), Sampling(20), seed=1) for number in range(8)]
JOB = f"""
import sys
from pathlib import Path
from wisecrack.models.hosted.backend import *
from wisecrack.models.interface import Sampling
cache, server = Path(sys.argv[1]), Server(url=sys.argv[2], **{BATCH})
list(HostedBackend("gpt", server, Ledger(cache, 5), cache, "step", None).generate({JOKES[:6]}, {{}}))
"""


@pytest.fixture
def killed(loopback, cache):
    """A job has submitted six of the jokes, and was killed before it heard that the batch exists."""
    submitted = threading.Event()
    with subprocess.Popen([sys.executable, "-c", JOB, cache, loopback.url]) as job:

        def kill():
            job.kill()
            submitted.set()

        loopback.on_batch = kill
    assert submitted.wait(5)
    loopback.on_batch = lambda: None


def assert_nothing_is_held(cache):
    left = 5 - sum(row["cost"] for row in spending(cache))
    Ledger(cache, cap=5.000001).reserve(Reservation("rest", "step", "gpt", Usage(cost=left)))
    assert not list(cache.glob("*/batches/**/*.json"))


def test_a_batch_costs_half_and_leaves_nothing_on_the_server(ask, loopback, cache, pictures):
    lists = [
        Request(picture, (f"Think of {n + 1}.",), Sampling(99), 1, items=n + 1)
        for n, picture in enumerate(pictures)
    ]
    assert [reply.text.count("\n") for [reply] in ask(lists, **BATCH)] == list(range(6))
    assert (len(loopback.batches), loopback.files) == (1, {})
    full = sum(
        100 * call.usage["prompt_tokens"] + 400 * call.usage["completion_tokens"] for call in loopback.calls
    )
    assert spending(cache)[0]["cost"] == pytest.approx(full / 2e6)
    assert_nothing_is_held(cache)


@pytest.mark.usefixtures("killed")
def test_a_killed_run_picks_its_batch_up_and_submits_only_what_is_new(ask, loopback, cache):
    loopback.batches_end_as = "in_progress"
    threading.Timer(0.2, setattr, (loopback, "batches_end_as", "completed")).start()
    ask(JOKES, **BATCH)
    assert len(loopback.batches) == 2
    assert len(loopback.calls) == spending(cache)[0]["requests"] == 8
    assert_nothing_is_held(cache)


@pytest.mark.usefixtures("killed")
@pytest.mark.parametrize("status", ["completed", "in_progress"])
def test_a_run_without_batches_still_takes_what_one_has_paid_for(ask, loopback, cache, status):
    loopback.batches_end_as = status
    threading.Timer(0.3, setattr, (loopback, "batches_end_as", "completed")).start()
    ask(JOKES, **BATCH | {"batch": False})
    assert len(loopback.calls) == 8
    assert_nothing_is_held(cache)


@pytest.mark.parametrize("batch", [False, True])
def test_a_batch_that_vanishes_is_not_paid_for_again(ask, loopback, cache, batch):
    out_of_sight = {}

    def vanish():
        out_of_sight.update(loopback.batches)
        loopback.batches.clear()

    loopback.on_batch = vanish
    for settings in (BATCH, BATCH | {"batch": batch}):
        with pytest.raises(WisecrackError, match="does not list batch batch-0; use the key"):
            ask(JOKES, **settings)
    assert not loopback.calls

    loopback.batches = out_of_sight
    ask(JOKES, **BATCH)
    assert len(loopback.calls) == spending(cache)[0]["requests"] == 8
    assert_nothing_is_held(cache)


def test_a_batch_is_created_once_though_the_answer_is_an_error(ask, loopback):
    loopback.on_batch = lambda: "server_error"
    ask(JOKES, **BATCH)
    assert len(loopback.batches) == 1


def test_passing_faults_go_into_the_next_batch_and_refusals_do_not(ask, loopback):
    faults = {"Joke 0.": "blocked", "Joke 1.": "server_error", "Joke 2.": "no_choices"}
    loopback.faults = lambda call: None if call.attempt else faults.get(call.prompt)
    replies = ask(JOKES, **BATCH)
    assert replies[0] == [Reply("", refused=True)]
    assert (len(loopback.batches), len(loopback.calls)) == (2, 10)


def test_a_batch_that_is_too_large_for_the_queue_goes_in_parts(ask, loopback, cache):
    loopback.queue_room = 1
    assert all(reply.text for [reply] in ask(JOKES, **BATCH))
    assert len(loopback.calls) == spending(cache)[0]["requests"] == 8
    assert_nothing_is_held(cache)


def test_a_full_queue_is_waited_for_until_the_patience_ends(ask, loopback, cache):
    loopback.queue_room = 0
    with pytest.raises(WisecrackError, match=r"8 of the calls.*run again.*Enqueued token limit"):
        ask(JOKES, **BATCH)

    refused = len(loopback.batches)
    loopback.on_batch = lambda: setattr(loopback, "queue_room", 8 * (len(loopback.batches) > refused + 6))
    assert len(ask(JOKES, **BATCH)) == len(loopback.calls) == 8
    assert_nothing_is_held(cache)


def test_an_expired_batch_keeps_what_it_finished(ask, loopback):
    loopback.batches_end_as = "expired"
    ask(JOKES, **BATCH)
    assert len(loopback.calls) == 8


@pytest.mark.parametrize(
    ("ending", "cap", "words", "batches"),
    [("failed", 5, "file is not valid", 1), ("completed", 0.01, "spending_cap", 0)],
)
def test_a_batch_that_cannot_run_stops_the_step_and_costs_nothing(
    ask, loopback, cache, ending, cap, words, batches
):
    loopback.batches_end_as = ending
    with pytest.raises(WisecrackError, match=words):
        ask(JOKES, cap=cap, **BATCH)
    assert (len(loopback.batches), spending(cache)) == (batches, [])
    assert_nothing_is_held(cache)


def test_a_batch_that_an_earlier_release_left_open_is_collected(killed, ask, loopback, cache):
    [path] = cache.glob("*/batches/**/*.json")
    record = json.loads(path.read_text())
    record["hold"] = record.pop("reservation")
    path.write_text(json.dumps(record))
    ask(JOKES[:6], **BATCH)
    assert (len(loopback.batches), len(loopback.calls)) == (1, 6)
    assert_nothing_is_held(cache)
