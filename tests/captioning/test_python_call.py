"""`wisecrack.caption`, set against the command that it must agree with."""

import subprocess
import sys

import polars as pl
import pytest
import yaml
from PIL import Image

import wisecrack
from drawing import draw_blocks
from loopback_server import LoopbackServer
from wisecrack import PictureError, WisecrackError
from wisecrack.captioning.settings import method_flag, runs_egrm
from wisecrack.workflow.layers import DEFAULTS, read_config


@pytest.fixture
def picture(tmp_path):
    return draw_blocks(tmp_path / "photos/one.png", 1)


@pytest.fixture
def server():
    labelled = {"Rating:": "Reason: Harmless.\nRating: 1", '"Caption:"': "Blocks.\nCaption: Mind the step."}
    with LoopbackServer() as server:
        server.says = lambda prompt, _: next((labelled[label] for label in labelled if label in prompt), None)
        yield server


@pytest.fixture
def hosted(server, tmp_path):
    models = {"talker": {"source": "talker-1", "server": {"url": server.url}}}
    return {"models": models, "teacher": "talker", "cache": str(tmp_path / "cache"), "candidates": 3}


@pytest.fixture
def local(tiny, tmp_path):
    sources = {"smolvlm": "smolvlm", "smollm3": "text_chat", "e5": "e5"}
    models = {name: {"source": str(tiny[kind])} for name, kind in sources.items()}
    return {"models": models, "cache": str(tmp_path / "cache"), "candidates": 3}


def command(picture, config, *flags):
    """The row that `wisecrack caption` writes."""
    folder = picture.parents[1]
    (folder / "own.yaml").write_text(yaml.safe_dump(config))
    arguments = ["caption", picture, "--config", "own.yaml", "--out", "out", *flags]
    subprocess.run([sys.executable, "-m", "wisecrack", *arguments], cwd=folder, check=True)
    return pl.read_parquet(folder / "out/captions.parquet").row(0, named=True)


def printed(row):
    return [row[name] for name in ("caption", "caption_2", "caption_3") if row.get(name)]


def texts(captions):
    return [caption.text for caption in captions]


def replies(tmp_path):
    return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache/v1/replies").glob("*/*")}


@pytest.mark.parametrize("preset", [None, pytest.param("quick", marks=pytest.mark.slow)])
def test_the_command_then_asks_no_local_model_and_agrees(picture, local, tmp_path, preset):
    config = local | {"preset": preset}
    captions = wisecrack.caption(picture, seed=7, config=config)
    before = replies(tmp_path)

    row = command(picture, config, "--seed", "7")

    assert texts(captions) == printed(row)
    assert "description" in captions[0].steps
    assert captions[0].steps == {name: row[name] for name in captions[0].steps}
    assert before
    assert replies(tmp_path) == before


@pytest.mark.parametrize(
    "method",
    ["joke", *(pytest.param(name, marks=pytest.mark.slow) for name in ("pooled", "simple", "cot"))],
)
def test_what_the_command_paid_for_is_not_asked_again(picture, hosted, server, method):
    row = command(picture, hosted, "--method", method)
    paid = len(server.calls)

    captions = wisecrack.caption(picture, method=method, config=hosted)

    assert texts(captions) == printed(row)
    assert len(server.calls) == paid > 0


def test_sarcasm_is_a_chain_on_the_same_description(picture, hosted, server):
    joke = wisecrack.caption(picture, config=hosted)[0]

    captions = wisecrack.caption(picture, style="sarcasm", config=hosted)
    paid = len(server.calls)

    assert captions[0].steps == joke.steps
    assert sum("sarcastic one-line" in call.prompt for call in server.calls) == 1
    assert texts(captions) == printed(command(picture, hosted, "--style", "sarcasm"))
    assert (len(captions), len(server.calls)) == (3, paid)


@pytest.mark.parametrize(
    ("layers", "egrm"),
    [
        ([{}], False),
        ([read_config(DEFAULTS)], False),
        ([{"preset": "gpu"}, {"preset": "none"}], False),
        ([{"preset": "gpu"}, method_flag("sarcasm", "sarcastic")], False),
        ([{"preset": "gpu"}], True),
        ([{"sarcasm": {"candidates": 3}}, {}], True),
        ([method_flag("sarcasm", "egrm")], True),
    ],
)
def test_egrm_runs_only_if_it_was_chosen(layers, egrm):
    assert (runs_egrm("sarcasm", *layers), runs_egrm("humor", *layers)) == (egrm, False)


def test_n_and_the_seed(picture, hosted):
    three = texts(wisecrack.caption(picture, config=hosted))

    five = texts(wisecrack.caption(picture, n=5, config=hosted))

    assert (five[:3], len(set(five))) == (three, 5)
    assert texts(wisecrack.caption(picture, n=1, config=hosted)) == three[:1]
    assert texts(wisecrack.caption(picture, seed=1, config=hosted)) != three


def test_a_correction_and_a_context_reach_the_writer(picture, hosted, server):
    seen = wisecrack.caption(picture, config=hosted)[0].steps["description"]

    told = wisecrack.caption(picture, context="It is Ada's birthday", config=hosted)[0]
    corrected = wisecrack.caption(picture, corrections={"description": "A {{ cow }}"}, config=hosted)[0]

    assert told.steps["description"].startswith(seen)
    assert told.steps["description"].endswith(" It is Ada's birthday.")
    assert corrected.steps["description"] == "A {{ cow }}"
    for caption in (told, corrected):
        assert any(caption.steps["description"] in call.prompt for call in server.calls)


def test_a_table_of_corrections_in_the_config_counts(picture, hosted, tmp_path):
    (tmp_path / "fixes.csv").write_text("image,description\none.png,A cow.\n")

    captions = wisecrack.caption(picture, config=hosted | {"corrections": tmp_path / "fixes.csv"})

    assert captions[0].steps["description"] == "A cow."


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK", "HSV"])
def test_a_pillow_image_is_paid_for_once(picture, hosted, server, mode):
    first = wisecrack.caption(Image.open(picture).convert(mode), n=1, config=hosted)
    paid = len(server.calls)

    assert wisecrack.caption(Image.open(picture).convert(mode), n=1, config=hosted) == first
    assert len(server.calls) == paid


def test_the_spending_cap_holds_and_the_server_is_announced(picture, hosted, server, capsys):
    hosted["models"]["talker"]["server"]["price"] = {"input": 100, "output": 100}

    with pytest.raises(WisecrackError, match=r"spending_cap of \$0.001 reached"):
        wisecrack.caption(picture, config=hosted | {"spending_cap": 0.001})

    assert server.calls == []
    assert "is sent the pictures" in capsys.readouterr().err


def test_what_the_screen_holds_back_is_not_returned(picture, hosted, tmp_path):
    from tiny_judges import make_screen

    hosted["models"]["e5"] = {"source": str(make_screen(tmp_path / "strict", toxic=True))}

    with pytest.raises(PictureError, match="screen: every candidate"):
        wisecrack.caption(picture, config=hosted | {"screen": {"by": "classifier"}})


def test_a_notebook_shows_the_picture_and_text_stays_text(picture, hosted):
    captions = wisecrack.caption(picture, corrections={"description": "<script>a</script>"}, config=hosted)

    page = captions._repr_html_()

    assert '<img src="data:image/jpeg;base64,/9j/' in page
    assert all(caption.text in page for caption in captions)
    assert "&lt;script&gt;a" in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"style": "puns"}, "not one of humor, sarcasm"),
        ({"n": 0}, "n is 0"),
        ({"seed": -1}, "seed is -1"),
        ({"method": "reference"}, "asks no model"),
        ({"method": "trained_ce"}, "has to train"),
        ({"corrections": {"mood": "glum"}}, "no step 'mood'"),
        ({"method": "simple", "context": "a party"}, "no description"),
        ({"style": "sarcasm", "method": "egrm", "context": "a party"}, "takes no context"),
        ({"style": "sarcasm", "method": "joke"}, "not one of egrm"),
        ({"style": "sarcasm", "config": {"language": "ja"}}, "sarcasm works in English only"),
        ({"picture": "nothing.jpg"}, "there is no file nothing.jpg"),
        ({"picture": __file__}, "not a picture"),
    ],
)
def test_a_bad_request_gets_one_line_and_asks_nothing(picture, hosted, server, arguments, cause):
    with pytest.raises(WisecrackError, match=cause):
        wisecrack.caption(**{"picture": picture, "config": hosted} | arguments)

    assert server.calls == []
