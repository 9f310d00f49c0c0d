from collections import Counter

import wisecrack
from drawing import draw_blocks
from wisecrack.models import backends, judges


def test_each_model_is_loaded_once_until_others_are_asked_for(tiny, tmp_path, monkeypatch):
    loads = Counter()

    def count(module, name):
        load = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda found, *rest: loads.update([found.name]) or load(found, *rest)
        )

    count(backends, "load_backend")
    count(judges, "load_judge")
    models = {name: {"source": str(tiny[name])} for name in ("smolvlm", "llava", "e5")}
    config = {"models": models, "cache": tmp_path / "cache"}

    def caption(seed, model):
        wisecrack.caption(draw_blocks(tmp_path / f"{seed}.png", seed), seed=seed, model=model, config=config)

    caption(1, "smolvlm")
    caption(2, "smolvlm")
    assert loads == {"tiny-smolvlm": 1, "tiny-e5": 1}

    caption(3, "llava")
    caption(4, "smolvlm")
    assert loads["tiny-smolvlm"] == 2
