from dataclasses import asdict

import polars as pl

from wisecrack.data.artifacts import Provenance, read_artifact, write_artifact
from wisecrack.data.job import Job
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.paths import RESOURCES
from wisecrack.prompting.prompts import load_prompt
from wisecrack.safety.steps import offensiveness


def test_a_local_model_rates_each_caption_twice_and_a_failed_row_passes_through(tiny, pictures, tmp_path):
    checkpoint = find_checkpoint(str(tiny["smolvlm"]), None, tmp_path)
    ids = {"image_id": ["a", "b"]}
    files = {"sha256": [pictures[0].sha256, None], "path": [str(pictures[0].path), None]}
    fates = ids | {"status": ["ok", "failed"], "reason": [None, "not a picture"]}
    tables = {
        "teacher": [asdict(checkpoint) | {"precision": "float32", "server": None, "spending_cap": None}],
        "images": fates | files | {"split": ["test", None]},
        "scene": fates | {"description": ["a cow", None], "incongruity": ["on the moon", None]},
        "captions": fates | {"caption": ["late again", None], "resolution": ["wrong ticket", None]},
    }
    paths = {name: tmp_path / f"{name}.parquet" for name in [*tables, "result"]}
    for name, table in tables.items():
        write_artifact(pl.DataFrame(table), paths[name], Provenance(name, {}, {}, "", ""))
    inputs = {name: str(paths[name]) for name in tables}
    job = Job("offensiveness", {}, "", tmp_path, inputs, {"table": str(paths["result"])})

    offensiveness(job, load_prompt([RESOURCES / "prompts/en"], "stepwise", "offensiveness"), seed=0)

    rated, lost = read_artifact(paths["result"]).to_dicts()
    assert (rated["caption"], rated["status"]) == ("late again", "ok")
    assert {rated["rating_alone"], rated["rating_with_steps"]} <= {1, 2, 3, 4}
    assert rated["differs"] == (rated["rating_alone"] != rated["rating_with_steps"])
    assert (lost["rating_alone"], lost["status"], lost["reason"]) == (None, "failed", "not a picture")
