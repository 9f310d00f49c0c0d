import itertools
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest

from wisecrack.voting.vote_store import VoteStore

pytestmark = pytest.mark.slow


def rater(server, number=0, **headers):
    headers = {"Rater": f"{number:012}", **headers}
    return httpx2.Client(base_url=server.url, headers=headers, timeout=120, trust_env=False, verify=False)


def test_twenty_raters_and_a_kill_lose_no_acknowledged_vote(poll):
    acknowledged = set()

    def keep_voting(server, number, round_, under_way):
        with rater(server, number) as client, suppress(httpx2.TransportError):
            questions = [client.get(f"api/best/{place}").json() for place in range(3)]
            for count in itertools.count():
                place, choice, reason = count % 3, (number + count) % 6, f"{round_} {number} {count}"
                answer = {"choice": choice + 1, "reason": reason}
                client.post(f"api/best/{place}/{questions[place]['ballot']}", json=answer).raise_for_status()
                acknowledged.add((reason, questions[place]["captions"][choice]["text"]))
                if count == 2:
                    under_way.release()

    for round_ in range(2):
        under_way = threading.Semaphore(0)
        with ThreadPoolExecutor(20) as pool, poll.served() as server:
            raters = [pool.submit(keep_voting, server, number, round_, under_way) for number in range(20)]
            # Leaving the block sends SIGKILL, while all twenty are voting.
            assert all(under_way.acquire(timeout=120) for _ in raters)
        for finished in raters:
            finished.result()
        assert acknowledged <= {
            (vote.answer.reason, vote.chosen) for vote in VoteStore(poll.folder).votes("best")
        }

    assert poll.table(3)["simple"].items() >= {"n_raters": 20, "n_votes": 60}.items()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux to limit another process")
def test_a_disk_that_takes_no_more_gives_an_error_and_then_recovers(poll):
    store = VoteStore(poll.folder)
    with poll.served() as server, rater(server) as client:
        address = f"api/best/0/{client.get('api/best/0').json()['ballot']}"
        answer = {"choice": 1, "reason": "x" * 1000}
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (store.path.stat().st_size + 10_000, limits[1]))
        replies = [client.post(address, json=answer) for _ in range(20)]
        stored = sum(reply.is_success for reply in replies)
        assert 0 < stored == len(store.votes("best"))
        assert replies[-1].status_code == 503
        assert "sqlite" not in replies[-1].text

        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        client.post(address, json=answer).raise_for_status()
    assert len(store.votes("best")) == stored + 1
    assert "Error: votes/votes.sqlite" in server.output


def test_beyond_loopback_the_secret_is_needed_and_stays_out_of_the_log(poll):
    with poll.served("--host", "0.0.0.0") as server:
        secret = (poll.folder / "secret").read_text()
        with rater(server) as stranger, rater(server, Authorization=f"Bearer {secret}") as invited:
            assert stranger.get("api/best/0").status_code == 403
            assert invited.get("api/best/0").is_success
            assert invited.get(secret).status_code == 404
    assert secret not in server.output
    assert "votes/secret" in server.output
