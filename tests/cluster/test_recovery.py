from base64 import urlsafe_b64encode

import pytest

from studies import Study, write_inputs

pytestmark = pytest.mark.slow

IMAGES = "results/images.parquet"


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path / "study").configure(**write_inputs(tmp_path))
    made.snakemake(IMAGES)
    return made


def mark_unfinished(study, output):
    marker = study.folder / ".snakemake/incomplete" / urlsafe_b64encode(output.encode()).decode()
    marker.write_text('{"external_jobid": null}')


def test_another_workflows_files_and_strays_are_left_alone(study):
    theirs = [study.folder / name for name in ("results/mine.txt", ".snakemake/locks/7.output.lock")]
    for path in (*theirs, study.folder / ".snakemake/metadata/tmpab12cd34"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("results/mine.txt\n")
    mark_unfinished(study, "results/mine.txt")

    study.snakemake(IMAGES)

    assert all(path.exists() for path in theirs)


def test_a_dry_run_deletes_nothing(study):
    mark_unfinished(study, IMAGES)

    study.snakemake(IMAGES, "--dry-run")

    assert (study.folder / IMAGES).exists()


def test_a_result_is_remade_when_its_lost_input_is_no_longer_needed(study):
    given = study.table("images")["split"]
    (study.folder / "results/references.parquet").unlink()

    study.configure(captions=None).snakemake(IMAGES)

    assert not study.table("images")["split"].equals(given)
