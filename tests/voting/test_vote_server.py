import base64
import io
import json
from collections import Counter

import pytest
from PIL import Image
from starlette.testclient import TestClient

from voting.polls import BEST, WORDS, caption, scores
from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.voting.guard import kept_secret
from wisecrack.voting.questions import preview
from wisecrack.voting.server import FILES, build_app
from wisecrack.voting.vote_store import VoteStore

RATER = {"Rater": "abcdefghijkm"}


def visit(poll, seed=0, secret=None):
    store = VoteStore(poll.folder)
    store.create()
    app = build_app(poll.questions(), store, seed, secret)
    return TestClient(app, base_url="http://localhost:8765", headers=RATER)


def address(client, task="best"):
    return f"/api/{task}/0/{client.get(f'/api/{task}/0').json()['ballot']}"


def test_nothing_served_names_a_method_or_a_file(poll):
    client = visit(poll)
    paths = ["/", *(f"/{file.name}" for file in FILES), "/api/tasks"]
    paths += [f"/api/{task}/{place}" for task in ("best", "pair", "criteria") for place in range(3)]
    for path in paths:
        reply = client.get(path).raise_for_status()
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        for word in [*WORDS, "holiday", "private", *poll.images["sha256"]]:
            assert word not in f"{reply.headers} {reply.text}"


def test_what_a_rater_gets_is_the_same_whoever_wrote_which_caption(poll):
    before = visit(poll).get("/api/best/0").content
    for method, other in zip(BEST, reversed(BEST), strict=True):
        poll.write(method, {n: caption(other, n) for n in range(3)})
    assert visit(poll).get("/api/best/0").content == before


def test_every_caption_comes_first_about_as_often(poll):
    ballot = poll.questions()["best"][0].ballot
    first = Counter(ballot.shuffled(0, str(rater)).captions[0] for rater in range(600))
    assert len(first) == 6
    assert all(70 < count < 130 for count in first.values())


def test_a_preview_has_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "A. Photographer"
    Image.new("RGB", (8, 8)).save(path := tmp_path / "a.jpg", exif=exif, comment="Photographer")
    assert b"Photographer" not in preview(path, file_digest(path))


def test_a_picture_that_is_gone_or_replaced_is_not_shown(poll):
    client = visit(poll)
    poll.paths[0].unlink()
    poll.paths[1].write_bytes(poll.paths[2].read_bytes())
    replies = [client.get(f"/api/best/{place}").json() for place in range(3)]
    errors = sorted(reply["error"] for reply in replies if "error" in reply)
    assert ["changed since" in errors[0], "no such file" in errors[1]] == [True, True]
    assert "holiday" not in str(errors)
    (shown,) = (reply["picture"] for reply in replies if "picture" in reply)
    assert Image.open(io.BytesIO(base64.b64decode(shown.partition(",")[2]))).size == (64, 48)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8765", "Origin": "http://localhost.other.example:8765"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1234"},
        {"Origin": "null"},
        {"Rater": ""},
    ],
)
def test_another_page_can_neither_vote_nor_read(poll, headers):
    client = visit(poll)
    assert client.get("/api/best/0", headers=headers).is_client_error
    assert client.post(address(client), json={"choice": 1}, headers=headers).is_client_error
    assert VoteStore(poll.folder).votes("best") == []


@pytest.mark.parametrize("host", ["127.0.0.1:80", "localhost", "[::1]:8765"])
def test_each_name_of_loopback_is_answered(poll, host):
    assert visit(poll).get("/api/tasks", headers={"Host": host, "Origin": f"http://{host}"}).is_success


def test_the_secret_guards_everything_but_the_empty_page(poll):
    secret = kept_secret(poll.folder / "secret")
    client = visit(poll, secret=secret)
    assert secret not in client.get("/").raise_for_status().text
    for given in (b"", b"Bearer ", b"Bearer \xe9", f"Bearer {secret[:-1]}".encode()):
        assert client.get("/api/best/0", headers={"Authorization": given}).status_code == 403
    assert client.get("/api/best/0", headers={"Authorization": f"Bearer {secret}", "Host": "lab"}).is_success


def test_the_secret_is_private_lasting_and_never_empty(tmp_path):
    path = tmp_path / "secret"
    assert kept_secret(path) == kept_secret(path)
    assert path.stat().st_mode & 0o077 == 0
    path.write_text("")
    with pytest.raises(WisecrackError, match="delete it"):
        kept_secret(path)


def test_a_bad_answer_is_refused_and_not_stored(poll):
    client, good = visit(poll), scores(0, 1, 2.5, 4, 5)
    bad = {
        "best": [
            *({"choice": choice} for choice in (0, 7, -1, "1", True, 1.5, None)),
            *({"choice": 1, "reason": reason} for reason in ("x" * 1001, "x" * 70_000, "\ud800")),
            {"choice": 1, "ratings": [good] * 6},
            [],
        ],
        "criteria": [
            *({"ratings": [good, good | {"humor": score}]} for score in (5.1, -1, float("nan"), None)),
            {"ratings": [good]},
            {"ratings": [good, {"humor": 1}]},
            {"choice": 1},
        ],
    }
    for task, answers in bad.items():
        for answer in answers:
            reply = client.post(address(client, task), content=json.dumps(answer))
            assert (reply.is_client_error, list(reply.json())) == (True, ["error"]), answer
        assert VoteStore(poll.folder).votes(task) == []
    assert client.post(address(client), json={"choice": 6, "reason": "😀" * 1000}).is_success
    assert client.get("/api/best/3").is_client_error
    assert client.get("/api/other/0").is_client_error


def test_an_open_page_cannot_vote_on_what_it_did_not_show(poll):
    opened = address(visit(poll))
    assert visit(poll, seed=1).post(opened, json={"choice": 1}).status_code == 409
    poll.write("simple", dict.fromkeys(range(3), "A new joke"))
    assert visit(poll).post(opened, json={"choice": 1}).status_code == 409


@pytest.mark.parametrize(
    ("task", "first", "second"),
    [
        ("best", {"choice": 1, "reason": "first"}, {"choice": 1}),
        ("criteria", {"ratings": [scores(0, 1, 2.5, 4, 5)] * 2}, {"ratings": [scores(1, 1, 1, 1, 1)] * 2}),
    ],
)
def test_a_page_replaces_only_the_answer_that_it_showed(poll, task, first, second):
    client = visit(poll)

    def cast(answer, seen):
        return client.post(address(client, task), json=answer, headers={"If-Match": f'"{seen["version"]}"'})

    unanswered = client.get(f"/api/{task}/0").json()
    assert [cast(first, unanswered).status_code for _ in range(2)] == [200, 200]
    refused = cast(second, unanswered)
    assert refused.status_code == 412
    assert VoteStore(poll.folder).votes(task)[-1].answer.model_dump(exclude_defaults=True) == first
    assert cast(second, refused.json()["earlier"]).is_success
    assert VoteStore(poll.folder).votes(task)[-1].answer.model_dump(exclude_defaults=True) == second


def test_after_a_rerun_a_rater_is_asked_again_with_the_ratings_that_hold(poll):
    client, given = visit(poll), scores(0, 1, 2.5, 4, 5)
    client.post(address(client, "criteria"), json={"ratings": [given] * 2}).raise_for_status()
    assert visit(poll).get("/api/tasks").json()[2]["answered"] == [True, False, False]
    poll.write("egrm", dict.fromkeys(range(3), "A new jibe"))
    client = visit(poll)
    assert client.get("/api/tasks").json()[2]["answered"] == [False] * 3
    shown = {one["text"][:3]: one["scores"] for one in client.get("/api/criteria/0").json()["captions"]}
    assert shown == {"A n": None, "Gum": given}
