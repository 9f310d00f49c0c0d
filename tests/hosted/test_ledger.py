import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Ledger, Reservation, ledger_file, spending
from wisecrack.models.interface import Request, Sampling
from wisecrack.workflow.summary import Summary

PRICE = {"input": 100, "output": 400}
JOKES = [Request(None, (f"Joke {number}.",), Sampling(20), seed=1) for number in range(60)]
JOB = """
import sys, uuid
from pathlib import Path
from wisecrack.models.hosted.estimate import Usage
from wisecrack.models.hosted.ledger import Reservation, Ledger
ledger = Ledger(Path(sys.argv[1]), cap=300)
def reserve(dollars):
    hold = Reservation(uuid.uuid4().hex, "step", "gpt", Usage(1, 0, 0, dollars))
    ledger.reserve(hold)
    return hold
"""


def start(code, cache):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", JOB + code, cache], text=True, **pipes)


def hold(name, dollars, is_batch=False):
    return Reservation(name, "step", "gpt", Usage(1, 0, 0, dollars), is_batch)


@pytest.mark.parametrize("price", [PRICE, None])
def test_spending_is_what_the_server_counted(ask, loopback, cache, price):
    assert spending(cache) == []
    loopback.faults = lambda call: None if call.attempt else "rate_limit"
    ask(JOKES[:5], price=price, cap=5 if price else 0)
    read, written = (
        sum(call.usage[name] for call in loopback.calls if call.usage)
        for name in ("prompt_tokens", "completion_tokens")
    )
    cost = pytest.approx((100 * read + 400 * written) / 1e6 if price else 0)
    counts = {"requests": 5, "input_tokens": read, "output_tokens": written, "cost": cost}
    assert spending(cache) == [{"step": "step", "model": "gpt"} | counts]


@pytest.mark.parametrize(("fault", "requests"), [("hang_up", 2), ("no_usage", 1)])
def test_a_call_of_unknown_cost_counts_as_its_worst_case(ask, loopback, cache, fault, requests):
    loopback.faults = lambda call: None if call.attempt else fault
    ask(JOKES[:1], price=PRICE)
    [row] = spending(cache)
    assert row["requests"] == requests
    assert row["output_tokens"] >= 20


def test_the_cap_stops_a_step_and_a_higher_one_finishes_it(ask, loopback, cache):
    with pytest.raises(WisecrackError, match=r"spending_cap of \$0.1 reached"):
        ask(JOKES, price=PRICE, cap=0.1, concurrency=16)
    assert 0.07 < spending(cache)[0]["cost"] <= 0.1
    ask(JOKES, price=PRICE, cap=1)
    assert len(loopback.calls) == len(JOKES)


def test_the_cap_holds_across_processes(cache):
    spend = "print(flush=True); input()\nwhile True: ledger.settle(reserve(2), Usage(1, 0, 0, 1))"
    jobs = [start(spend, cache) for _ in range(3)]
    for job in jobs:
        job.stdout.readline()
    with ThreadPoolExecutor() as pool:
        assert all(
            "spending_cap" in errors for _, errors in pool.map(lambda job: job.communicate("\n"), jobs)
        )
    assert spending(cache)[0]["cost"] == 299


def test_a_killed_jobs_calls_count_as_spent_and_keep_nobody_waiting(cache):
    with start(
        "ledger.settle(reserve(50), Usage(1, 0, 0, 7)); reserve(100); print(flush=True); input()", cache
    ) as job:
        job.stdout.readline()
        assert spending(cache)[0]["cost"] == 7
        job.kill()
    ledger = Ledger(cache, cap=300)
    with pytest.raises(WisecrackError, match=r"\$107.0000 is spent"):
        ledger.reserve(hold("large", 200))
    ledger.reserve(hold("small", 190))


def test_a_batch_stays_held_without_its_job_and_counts_once(cache):
    batch = hold("batch", 4, is_batch=True)
    Ledger(cache, cap=5).reserve(batch)
    with pytest.raises(WisecrackError, match=r"\$4.0000 is held for batches"):
        Ledger(cache, cap=5).reserve(hold("call", 2))
    for _ in range(2):
        Ledger(cache, cap=5).settle(batch, Usage(1, 0, 0, 1))
    assert spending(cache)[0]["cost"] == 1


def test_a_line_that_was_cut_short_spoils_no_other(cache):
    Ledger(cache, cap=5).settle(hold("first", 1), Usage(1, 0, 0, 1))
    with next(cache.rglob("ledger.jsonl")).open("a") as journal:
        journal.write('\n{"action": "sett')
    Ledger(cache, cap=5).settle(hold("second", 1), Usage(1, 0, 0, 2))
    assert spending(cache)[0]["cost"] == 3


def test_a_model_that_counts_more_than_the_worst_case_still_keeps_under_the_cap(
    ask, loopback, cache, pictures
):
    loopback.picture_tokens = 25_000
    requests = [Request(pictures[0], ("Joke.",), Sampling(20), seed) for seed in range(40)]
    with pytest.raises(WisecrackError, match="spending_cap"):
        ask(requests, price=PRICE, cap=24, concurrency=2)
    assert 20 < spending(cache)[0]["cost"] <= 24


def test_thinking_that_is_only_in_the_total_is_paid_for(ask, loopback, cache):
    usage = {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 50}
    loopback.faults = lambda call: (200, {"choices": [{"message": {"content": "Moo."}}], "usage": usage})
    ask(JOKES[:1], price=PRICE)
    assert spending(cache)[0]["output_tokens"] == 45


def test_a_folder_reports_its_own_spending_and_the_cap_counts_everybodys(cache, tmp_path):
    mine, theirs = tmp_path / "mine", tmp_path / "theirs"
    summary = Summary(cache, mine / "results")
    Ledger(cache, 5, theirs).settle(hold("theirs", 3), Usage(1, 0, 0, 3))
    assert not summary.has_spent()
    Ledger(cache, 5, mine).settle(hold("mine", 1), Usage(1, 0, 0, 1))
    summary.print_failure()
    assert pl.read_csv(mine / "results/cost.csv").select("requests", "cost").rows() == [(1, 1)]
    with pytest.raises(WisecrackError, match=r"\$4.0000 is spent"):
        Ledger(cache, 5, mine).reserve(hold("more", 2))


def test_a_batch_is_charged_to_the_folder_that_sent_it(cache, tmp_path):
    batch = hold("batch", 4, is_batch=True)
    Ledger(cache, 5, tmp_path / "sender").reserve(batch)
    Ledger(cache, 5, tmp_path / "collector").settle(batch, Usage(1, 0, 0, 1))
    assert spending(cache, tmp_path / "sender")[0]["cost"] == 1
    assert spending(cache, tmp_path / "collector") == []


def test_a_folder_that_holds_its_cache_keeps_its_history_when_it_moves(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    Ledger(old / "cache", 5, old).settle(hold("call", 1), Usage(1, 0, 0, 1))
    without_folder = json.loads(ledger_file(old / "cache").read_text())
    del without_folder["folder"]
    with ledger_file(old / "cache").open("a") as journal:
        journal.write("\n" + json.dumps(without_folder))
    old.rename(new)
    assert spending(new / "cache", new)[0]["cost"] == 2
    assert spending(new / "cache", tmp_path / "other") == []
