import io
import shutil

import gdown
import polars as pl
import pytest
from gdown.download import GoogleDriveFileToDownload
from PIL import Image

from loopback_sources import QUOTA_PAGE, picture, serve
from wisecrack.datasets import drive, links
from wisecrack.errors import WisecrackError

BEST = "/memes/imgflip_0.jpg"
TOP_RATED = ["imgflip_0", "imgflip_1", "bokete_0", "bokete_1"]
NEXT_BEST = ["imgflip_1", "imgflip_2", "bokete_0", "bokete_1"]
CAPTIONS, LINKS = "/oxford_hic_data.csv", "/oxford_hic_image_info.csv"


def ids(table, split):
    names = table.filter(split=split)["image_id"].unique(maintain_order=True)
    return [name.removeprefix("oxford_hic/").removesuffix(".jpg") for name in names]


def relink(server, address):
    server.files[LINKS] = server.files[LINKS].replace(f"{server.address}{BEST}".encode(), address.encode())


def test_each_site_gives_its_top_rated_pictures_with_their_best_caption(get):
    table = get("oxford_hic")
    assert ids(table, "test") == TOP_RATED
    assert table.filter(split="test")["score"].to_list() == [9000, 8900, 90, 85]


def test_training_captions_are_spread_over_the_pictures_best_first(server, get):
    train = get("oxford_hic").filter(split="train")
    by_picture = train.group_by("image_id").agg(
        pl.len(), spread=pl.col("score").max() - pl.col("score").min()
    )
    assert sorted(by_picture.select("len", "spread").rows()) == [(2, 1)] * 4 + [(3, 2)] * 2
    assert sum(path.startswith("/memes/") for path in server.paths()) == 12


def test_the_seed_moves_the_sample_and_a_larger_sample_holds_the_smaller(get):
    table, other, larger = get("oxford_hic"), get("oxford_hic", seed=1), get("oxford_hic", train_pictures=8)
    assert ids(other, "test") == TOP_RATED
    assert ids(other, "train") != ids(table, "train")
    assert ids(larger, "dev") == ids(table, "dev")
    assert ids(larger, "train")[:6] == ids(table, "train")


def test_the_test_set_can_be_had_alone(get, caplog):
    assert get("oxford_hic", train_pictures=0, dev_pictures=0)["split"].to_list() == ["test"] * 4
    assert not caplog.records


def test_too_few_pictures_stop_the_test_set_and_shrink_the_training_set(get, caplog):
    with pytest.raises(WisecrackError, match="is 9, but imgflip has only 8"):
        get("oxford_hic", test_pictures_per_site=9)
    assert len(ids(get("oxford_hic", train_pictures=50, train_captions=50), "train")) == 11
    assert "11 training pictures with 33 captions" in caplog.text


def test_messy_rows_are_read_or_left_out(server, get, tmp_path):
    unsafe = ["../../escaped", "imgflip_/../../../escaped", "imgflip_" + "é" * 150]
    server.files[LINKS] += "".join(f"{name},{server.address}{BEST}\n" for name in unsafe).encode()
    server.files[CAPTIONS] += "".join(f"{name},Out,99999\n" for name in unsafe).encode() + (
        b",No id,99999\nimgflip_5,,99999\nimgflip_5,Unrated,nan\n"
        b'imgflip_6,"image tagged in memes,funny",99999\nimgflip_7,"Caf\xe9; ""two""\nlines","1,000,000"\n'
    )
    table = get("oxford_hic", train_pictures=50, train_captions=99)
    assert ids(table, "test")[:2] == ["imgflip_7", "imgflip_0"]
    assert table.row(0)[2:] == ('Caf\ufffd; "two"\nlines', 1e6, "test")
    assert "Out" not in table["caption"]
    assert not list(tmp_path.rglob("escaped*"))


@pytest.mark.parametrize(
    "fault", [404, 410, 403, QUOTA_PAGE, picture(1)[:300]], ids=["404", "410", "403", "page", "damaged"]
)
def test_a_dead_link_gives_its_place_to_the_next_best_for_good(server, get, caplog, fault):
    server.faults[BEST] = [fault] * 2
    table = get("oxford_hic")
    assert ids(table, "test") == NEXT_BEST
    assert "skipped 1 picture(s) with a dead link" in caplog.text

    server.requests.clear()
    assert get("oxford_hic").equals(table)
    assert not server.requests


@pytest.mark.parametrize(
    "address", ["file://{folder}/mine.jpg", "{folder}/mine.jpg", "http://", "http://127.0.0.1:port", ""]
)
def test_only_web_addresses_are_followed(server, get, tmp_path, address):
    (tmp_path / "mine.jpg").write_bytes(picture(1))
    relink(server, address.format(folder=tmp_path))
    assert ids(get("oxford_hic"), "test") == NEXT_BEST


def test_a_brief_fault_is_waited_out(server, get):
    server.faults[BEST] = [503]
    assert ids(get("oxford_hic"), "test") == TOP_RATED


@pytest.mark.parametrize("fault", [500, 429, lambda request: request.send_file(cut_at=10)])
def test_a_passing_fault_stops_the_run_and_is_not_remembered(server, get, fault):
    server.faults[BEST] = [fault] * 2
    with pytest.raises(WisecrackError, match=r"cannot reach 1 picture.*imgflip_0.*skip_unreachable"):
        get("oxford_hic")
    assert ids(get("oxford_hic"), "test") == TOP_RATED


@pytest.mark.parametrize("fault", [403, QUOTA_PAGE, lambda request: None], ids=["blocked", "portal", "down"])
@pytest.mark.parametrize(("tolerated", "reported"), [(32, 8), (2, 3)])
def test_a_blocked_network_kills_no_link(server, get, monkeypatch, fault, tolerated, reported):
    monkeypatch.setattr(links, "_MOST_IN_DOUBT", tolerated)
    server.faults.update({path: [fault] * 2 for path in server.files if path.startswith("/memes/")})
    with pytest.raises(WisecrackError, match=f"cannot reach {reported} picture"):
        get("oxford_hic")
    server.faults.clear()
    assert ids(get("oxford_hic"), "test") == TOP_RATED


def test_one_host_does_not_vouch_for_another_but_the_user_can_give_it_up(server, get):
    with serve() as other:
        other.faults[BEST] = [403] * 9
        relink(server, f"{other.address}{BEST}")
        with pytest.raises(WisecrackError, match="HTTP 403"):
            get("oxford_hic")
        server.config["skip_unreachable"] = True
        assert ids(get("oxford_hic"), "test") == NEXT_BEST


def test_a_template_with_several_ids_is_tested_once_and_never_trained_on(server, get):
    buffer = io.BytesIO()
    Image.open(io.BytesIO(server.files[BEST])).resize((200, 150)).save(buffer, "PNG")
    server.files["/memes/imgflip_1.jpg"] = server.files["/memes/all-the-things.jpg"] = buffer.getvalue()
    table = get("oxford_hic", train_pictures=9)
    assert ids(table, "test")[:2] == ["imgflip_0", "imgflip_2"]
    assert len(ids(table, "train")) == 9
    assert not {"imgflip_1", "all-the-things"} & {*ids(table, "train"), *ids(table, "dev")}


def test_a_filled_folder_needs_only_its_missing_and_damaged_pictures(server, get, tmp_path):
    folder = tmp_path / "mine/hic_data"
    (folder / "images").mkdir(parents=True)
    for path, content in server.files.items():
        if path.startswith(("/memes/", "/oxford")):
            (folder / path[1:].replace("memes/", "images/")).write_bytes(content)
    (folder / "images/imgflip_0.jpg").write_bytes(QUOTA_PAGE)
    (folder / "images/bokete_0.jpg").unlink()

    assert ids(get("oxford_hic", folder=folder.parent), "test") == TOP_RATED
    assert server.paths() == [BEST, "/memes/bokete_0.jpg"]
    assert (folder / "images/imgflip_0.jpg").read_bytes() == QUOTA_PAGE
    assert not (folder / "images/bokete_0.jpg").exists()

    shutil.rmtree(tmp_path / "datasets")
    (folder / LINKS[1:]).unlink()
    assert ids(get("oxford_hic", folder=folder), "test") == ["imgflip_1", "imgflip_2", "bokete_1", "bokete_2"]


def test_the_tables_are_found_in_a_drive_folder(server, get, monkeypatch):
    listing = []

    def list_folder(address, *, skip_download, **options):
        if not listing:
            raise gdown.exceptions.DownloadError("Too many\nrequests")
        return listing

    monkeypatch.setattr(gdown, "download_folder", list_folder)
    monkeypatch.setattr(drive, "FOLDERS", f"{server.address}/folders/")
    monkeypatch.setattr(drive, "FILE", server.address + "/{id}")
    remotes = {name: {"address": f"{drive.FOLDERS}hic"} for name in ("captions", "links")}
    with pytest.raises(WisecrackError, match=r"cannot be listed.*save it as .*oxford_hic_data.csv"):
        get("oxford_hic", **remotes)
    listing += [GoogleDriveFileToDownload(path[1:], f"hic_data{path}", "") for path in (LINKS, CAPTIONS)]
    assert ids(get("oxford_hic", **remotes), "test") == TOP_RATED
