import os
import pty
import signal
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest

import wisecrack
from app.apps import App, hosted
from drawing import draw_blocks
from loopback_server import LoopbackServer
from wisecrack.app import album
from wisecrack.app.server import MOST_UPLOAD_BYTES
from wisecrack.cli import link


@pytest.fixture(scope="module")
def server():
    with LoopbackServer() as server:
        yield server


@pytest.fixture(scope="module")
def app(server, tmp_path_factory):
    with App(tmp_path_factory.mktemp("app"), hosted(server)) as app:
        yield app


def added(app, seed):
    return app.add(draw_blocks(app.home / f"{seed}.png", seed)).json()["id"]


def texts(picture):
    return [line["text"] for line in picture["captions"]]


def test_the_first_captions_are_pythons_and_more_keep_the_description(app, server):
    first = app.settled(picture := added(app, 1))
    paid = len(server.calls)

    same = wisecrack.caption(app.home / "1.png", config=hosted(server, cache=app.home / "cache"))
    assert added(app, 1) == picture
    assert texts(app.settled(picture)) == [caption.text for caption in same] == texts(first)
    assert len(server.calls) == paid

    second = app.more(picture)
    assert (texts(second)[:3], len(set(texts(second))), second["chosen"]) == (texts(first), 6, 3)
    assert {line["steps"]["description"] for line in second["captions"]} == {same[0].steps["description"]}


def test_a_fault_of_the_server_is_shown_and_costs_no_take(app, server):
    server.faults = lambda call: "unknown_model"
    failed = app.settled(picture := added(app, 2))
    server.faults = lambda call: None

    mended = app.more(picture)

    assert "talker-1" in failed["notes"]["humor"]["problem"]
    assert mended["notes"]["humor"]["problem"] == ""
    expected = wisecrack.caption(app.home / "2.png", config=hosted(server, cache=app.home / "cache"))
    assert texts(mended) == [caption.text for caption in expected]


def test_what_the_screen_holds_back_reaches_neither_page_nor_folder(app, server):
    usual = server.says
    server.says = lambda prompt, _: "Reason: No.\nRating: 4" if "Rating:" in prompt else None
    held = app.settled(picture := added(app, 3))
    server.says = usual

    assert (held["captions"], held["notes"]["humor"]["seen"]) == ([], {})
    assert held["notes"]["humor"]["problem"].startswith("screen: every candidate")
    stored = album.Entry.model_validate_json((app.home / "album" / picture / "entry.json").read_bytes())
    assert (stored.captions, stored.notes["humor"].seen) == ([], {})


def test_a_picture_removed_while_it_is_captioned_leaves_nothing(app, server):
    server.delay = 0.2
    app.client.delete(f"api/pictures/{(picture := added(app, 4))}").raise_for_status()
    server.delay = 0

    assert texts(app.settled(added(app, 5)))
    assert not (app.home / "album" / picture).exists()
    assert app.client.patch(f"api/pictures/{picture}", json={"layout": "meme"}).status_code == 404


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty file"), (b"<html>", "not a picture"), (b"\x89PNG\r\n\x1a\nxx", "damaged")],
)
def test_a_bad_upload_gets_its_reason_and_leaves_nothing(app, content, cause):
    before = set((app.home / "album").iterdir())

    refused = app.client.post("api/pictures?name=a.png", content=content)

    assert (refused.status_code, cause in refused.json()["error"]) == (422, True)
    assert set((app.home / "album").iterdir()) == before


def test_a_name_is_only_a_label(app):
    picture = app.add(draw_blocks(app.home / "6.png", 6), "../../out side\n.p/ng").json()["id"]
    app.settled(picture)

    saved = app.client.post(
        f"api/pictures/{picture}/drawn", json={"text": "é", "layout": "meme", "use": "file"}
    )

    files = {path.name for path in (app.home / "album" / picture).iterdir()}
    assert files == {"original", "preview.jpg", "thumbnail.jpg", "entry.json"}
    assert saved.headers["file-name"].startswith("ng-%C3%A9-")


def test_an_upload_past_the_limit_is_refused_before_it_is_read(app):
    with socket.create_connection(("127.0.0.1", int(app.port))) as connection:
        head = f"POST /api/pictures HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MOST_UPLOAD_BYTES + 1}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    ("part", "changes", "status"),
    [
        ("", {"file": "other"}, 422),
        ("", {"layout": "sideways"}, 422),
        ("", {"context": "a" * 3001}, 422),
        ("", {"context": "a" * 70_000}, 413),
        ("/notes/puns", {"own": "a"}, 422),
        ("/captions/99", {"starred": True}, 422),
    ],
)
def test_a_bad_change_changes_nothing(app, part, changes, status):
    before = app.settled(picture := added(app, 7))

    assert app.client.patch(f"api/pictures/{picture}{part}", json=changes).status_code == status
    assert app.settled(picture) == before


@pytest.mark.parametrize("headers", [{"Origin": "https://example.test"}, {"Host": "example.test"}])
def test_only_its_own_page_is_answered(app, headers):
    assert app.client.get("api/state", headers=headers).status_code == 403
    assert app.client.post("api/pictures?name=a", content=b"a", headers=headers).status_code == 403
    assert "default-src 'none'" in app.client.get("").headers["content-security-policy"]


def test_a_second_app_on_the_same_folder_gets_one_line(app):
    second = subprocess.run([*app.command, "--port", "0"], cwd=app.home, capture_output=True, text=True)

    assert (second.returncode, second.stderr) == (
        1,
        "Error: another app is using album; stop it, or give --folder\n",
    )


def test_the_secret_guards_the_pictures_and_reaches_no_log(server, tmp_path):
    with App(tmp_path, hosted(server), "--secret") as app:
        secret = (tmp_path / "album/secret").read_text()
        assert app.add(draw_blocks(tmp_path / "a.png", 1)).status_code == 403
        assert app.client.get("api/state").status_code == 403
        assert app.client.get("api/state", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
        assert secret not in app.output
        assert (tmp_path / "album").stat().st_mode & 0o077 == 0

        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(30) == 0


def test_a_terminal_gets_the_secret_link_and_its_qr_code(server, tmp_path):
    screen, terminal = pty.openpty()
    command = [*App(tmp_path, hosted(server)).command, "--port", "0", "--secret"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=terminal) as process, os.fdopen(screen) as shown:
        os.close(terminal)
        try:
            _, opening, *code = (shown.readline().strip() for _ in range(12))
        finally:
            process.kill()

    assert opening.endswith(f"/#{(tmp_path / 'album/secret').read_text()}")
    assert set("".join(code)) == set(" \u2580\u2584\u2588")


@pytest.mark.parametrize(
    ("addresses", "chosen"),
    [("127.0.0.1 172.17.0.1 10.0.0.2 192.168.1.5", "192.168.1.5"), ("127.0.0.1 169.254.1.1", None)],
)
def test_a_phone_is_given_the_home_networks_address(monkeypatch, addresses, chosen):
    listed = [SimpleNamespace(family=socket.AF_INET, address=each) for each in addresses.split()]
    monkeypatch.setattr(link.psutil, "net_if_addrs", lambda: {"all": listed})

    assert link.home_network_address() == chosen


def test_a_full_album_refuses_and_a_damaged_entry_costs_only_itself(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(album, "MOST_PICTURES", 2)
    contents = [draw_blocks(tmp_path / f"{seed}.png", seed).read_bytes() for seed in range(3)]
    with (first := album.Album(tmp_path / "album")).opened():
        (whole, _), (damaged, _) = (first.add("a.png", content) for content in contents[:2])
        with pytest.raises(wisecrack.WisecrackError, match="holds 2 pictures"):
            first.add("a.png", contents[2])
    (tmp_path / "album" / damaged / "entry.json").write_text('{"captions": "my only copy')

    with (second := album.Album(tmp_path / "album")).opened():
        assert [entry.id for entry in second.newest_first()] == [whole]
        assert "is damaged" in caplog.text
        assert second.add("a.png", contents[1]) == (damaged, True)
    assert any("my only copy" in path.read_text() for path in tmp_path.glob("album/*/entry.json"))


@pytest.mark.slow
def test_local_models_are_loaded_before_the_first_picture(tiny, tmp_path):
    sources = {"smolvlm": "smolvlm", "smollm3": "text_chat", "e5": "e5"}
    with App(
        tmp_path, {"models": {name: {"source": str(tiny[kind])} for name, kind in sources.items()}}
    ) as app:
        while not (state := app.client.get("api/state").json())["is_warm"]:
            time.sleep(0.2)
        asked_ahead = [len([*tmp_path.glob(f"cache/v1/{kind}/*/*")]) for kind in ("replies", "labels")]

        assert (state["recipients"], asked_ahead) == ([], [2, 1])
        assert len(texts(app.settled(added(app, 1)))) == 3
