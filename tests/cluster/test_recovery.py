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


def test_another_workflows_files_and_lock_are_left_alone(study):
    names = ("results/mine.txt", ".snakemake/locks/7.output.lock", ".snakemake/metadata/tmpab12cd34")
    for path in (study.folder / name for name in names):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"results/mine.txt\n{IMAGES}\n")
    mark_unfinished(study, "results/mine.txt")

    printed = study.snakemake(IMAGES, "--forceall", check=False)

    assert "Directory cannot be locked" in printed.stderr
    assert (study.folder / "results/mine.txt").exists()


def test_a_dry_run_deletes_nothing(study):
    mark_unfinished(study, IMAGES)

    study.snakemake(IMAGES, "--dry-run")

    assert (study.folder / IMAGES).exists()


def test_a_result_is_remade_when_its_lost_input_is_no_longer_needed(study):
    given = study.table("images")["split"]
    (study.folder / "results/references.parquet").unlink()

    study.configure(captions=None).snakemake(IMAGES)

    assert not study.table("images")["split"].equals(given)
