import subprocess
import sys

import polars as pl

from drawing import draw_blocks
from loopback_server import LoopbackServer
from wisecrack.captioning.drawing import drawn_file


def test_the_command_writes_the_files_that_the_app_saves(tmp_path):
    paths = {name: draw_blocks(tmp_path / "photos" / name, 1) for name in ("a.png", "trip/a.jpg")}
    (tmp_path / "photos/broken.jpg").write_text("no")
    (tmp_path / "own.yaml").write_text("cache: cache\nscreen: {by: none}")

    with LoopbackServer() as server:
        flags = ["--model", "vllm:talker", "--url", server.url, "--config", "own.yaml", "--out", "out"]
        command = [sys.executable, "-m", "wisecrack", "caption", "photos", "--draw", "meme", *flags]
        subprocess.run(command, cwd=tmp_path, check=True)

    done = pl.read_parquet(tmp_path / "out/captions.parquet").filter(status="ok")["image_id", "caption"]
    expected = dict(drawn_file(paths[name], name, text, "meme") for name, text in done.rows())
    assert len(expected) == 2
    assert {path.name: path.read_bytes() for path in (tmp_path / "out/pictures").iterdir()} == expected
