"""Small runs for the gallery's tests to draw."""

import hashlib

import polars as pl
from PIL import Image

from wisecrack.report.gallery import MethodResults

OK = {"status": "ok", "reason": None}
MARKUP = "</script><script>alert(1)</script><!-- <img src=x> {{x}} &amp; \"'"


def frame(rows):
    return pl.DataFrame(rows, infer_schema_length=None)


def image_row(path, image_id, **changes):
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return {"image_id": image_id, "path": str(path), "sha256": sha256} | OK | changes


def draw(folder, name, colour="teal", size=(120, 90), **options):
    path = folder / name
    Image.new("RGB", size, colour).save(path, **options)
    return path


def captions_only(captions, name="simple", label="Simple prompt"):
    rows = [{"image_id": key, "caption": text, "resolution": None} | OK for key, text in captions.items()]
    return MethodResults(name, label, "tiny", frame(rows))


def one_method(folder, captions, size=(120, 90)):
    """The arguments of `write_gallery` for copies of one picture, named and captioned by `captions`."""
    picture = draw(folder, "only.png", size=size)
    return {
        "images": frame([image_row(picture, name) for name in captions]),
        "methods": [captions_only(captions)],
        "table": None,
        "penalty_words": {},
        "cache": folder / "cache",
    }


def differences(**intervals):
    """For each method, its paired intervals against `simple`, by metric."""
    return frame(
        {"method": method, "baseline": "simple", "metric": metric, "low": float(low), "high": float(high)}
        for method, by_metric in intervals.items()
        for metric, (low, high) in by_metric.items()
    )


def comparison(folder, extra=""):
    """Two methods on a good picture, one whose chain failed, and a bad file. `extra` ends every text."""
    cow, fish = f"cow.png{extra}", "fish.png"
    failed = {"status": "failed", "reason": f"the model refused{extra}"}
    ideas = [
        (f"Perhaps the cow is DREAMING of a constructor{extra}", f"Udderly lost{extra}"),
        (f"It missed the jump (perhapsy){extra}", f"One small step for cow{extra}"),
    ]
    candidates = frame(
        [
            {"image_id": cow, "index": index, "resolution": resolution, "caption": caption} | OK
            for index, (resolution, caption) in enumerate(ideas)
        ]
        + [{"image_id": fish} | failed]
    )
    scene = frame(
        [
            {"image_id": cow, "description": f"A cow on the moon{extra}", "corrected": False}
            | {"incongruity": f"No grass grows there{extra}"}
            | OK,
            {"image_id": fish, "description": "A fish", "incongruity": "It is dry", "corrected": True} | OK,
        ]
    )
    chain = MethodResults(
        "ircot_lb",
        f"IRCoT + logit bias{extra}",
        f"tiny{extra}",
        captions=candidates.slice(1).drop("index"),
        candidates=candidates,
        scene=scene,
        items=candidates.drop("caption"),
        item_steps=["resolution"],
        biased=True,
    )
    counts = {"model": f"tiny{extra}", "training_samples": None, "n_images": 1, "n_failed": 0}
    interval = {"self_cider": 0.75, "self_cider_low": 0.7, "self_cider_high": 0.9}
    return {
        "images": frame(
            [
                image_row(draw(folder, "cow.png"), cow),
                image_row(draw(folder, "fish.png", "orange"), fish),
                {"image_id": "torn.jpg", "path": str(folder / "torn.jpg")}
                | {"status": "failed", "reason": f"truncated{extra}"},
            ]
        ),
        "methods": [captions_only({cow: f"When you moo{extra}", fish: f"When you swim{extra}"}), chain],
        "table": frame(
            [
                {"method": "simple", "paper_label": f"Simple{extra}", "mbleu": float("nan")}
                | counts
                | interval,
                {"method": "ircot_lb", "paper_label": None, "self_cider": 0.875, "mbleu": None} | counts,
            ]
        ),
        "differences": differences(ircot_lb={"self_cider": (-0.1, 0.3)}),
        "penalty_words": {"perhaps": 0.9, "dreaming": 0.4, f"idea{extra}": 0.1},
        "cache": folder / "cache",
    }
