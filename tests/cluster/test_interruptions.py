"""Real runs that are stopped, and carry on."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager, suppress

import pytest

from drawing import draw_blocks

pytestmark = pytest.mark.slow

DESCRIPTIONS, RESOLUTIONS = "results/descriptions.parquet", "results/resolutions/ircot.parquet"
IN_FLIGHT = 2
# The calls in flight, and as many whose answers are on their way to the disk.
LOST_BY_A_KILL = 2 * IN_FLIGHT


@pytest.fixture
def calls(server):
    """The server's calls in this test. It takes a moment over each, so that some are always in flight."""
    server.calls.clear()
    server.delay, server.most_in_flight = 0.02, 0
    yield server.calls
    server.delay, server.faults = 0, lambda call: None


def command(study, *arguments):
    return [sys.executable, "-m", "snakemake", "-s", study.project / "Snakefile", "--cores", "8", *arguments]


def environment(study):
    return os.environ | {"PYTHONPATH": str(study.project / "workflow_scripts")}


@contextmanager
def running(study, *arguments):
    """A run in a process group of its own, which is killed at the end. It prints to printed.txt."""
    with (study.folder / "printed.txt").open("w") as printed:
        run = subprocess.Popen(
            command(study, *arguments),
            cwd=study.folder,
            env=environment(study),
            stdout=printed,
            stderr=printed,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield run
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()


def printed(study):
    return (study.folder / "printed.txt").read_text()


def wait_until(condition, study, run):
    while not condition():
        assert run.poll() is None, printed(study)
        time.sleep(0.002)


def repeated(calls):
    return len(calls) - len({call.digest for call in calls})


def test_twenty_kills_end_in_the_same_table(hosted, tiny, server, calls, tmp_path):
    calm = hosted(tmp_path / "calm", captions=None, splits={"train": 0, "dev": 0}, shard_size=12)
    for seed in range(12):
        draw_blocks(calm.folder / f"inputs/pictures/{seed}.png", seed)
    calm.configure(table2=["ircot"])
    study = calm.copy_to(tmp_path / "killed")
    arguments = ("results/table2.csv", "--config", f"models={{siglip: {{source: {tiny['siglip']}}}}}")
    calm.snakemake(*arguments)
    needed = {call.digest for call in calls}
    assert server.most_in_flight == IN_FLIGHT  # though two shards could run side by side
    calls.clear()

    luck = random.Random(0)

    def kill_at_the_call(_):
        if len({call.digest for call in calls}) >= last_call:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)

    # Most kills fall as a call arrives. Every third may come sooner, as jobs start and end.
    server.faults = kill_at_the_call
    for kill, last_call in enumerate(sorted(luck.sample(range(1, len(needed)), 18))):  # noqa: B007
        with running(study, *arguments) as run, suppress(subprocess.TimeoutExpired):
            wait_until(lambda: "Execute " in printed(study), study, run)
            run.wait(None if kill % 3 else luck.uniform(0, 1.5))
        assert run.returncode == -signal.SIGKILL, printed(study)
    server.faults = lambda call: None
    for output in ("captions/ircot", "table2"):  # in the merge, and in the last job
        with running(study, *arguments) as run:
            wait_until(lambda: f"output: results/{output}" in printed(study), study, run)  # noqa: B023
            time.sleep(luck.uniform(0, 0.3))
        assert run.returncode == -signal.SIGKILL, printed(study)
    study.snakemake(*arguments)

    assert (study.folder / arguments[0]).read_bytes() == (calm.folder / arguments[0]).read_bytes()
    assert study.table("captions/ircot").equals(calm.table("captions/ircot"))
    assert {call.digest for call in calls} == needed
    assert 0 < repeated(calls) <= 20 * LOST_BY_A_KILL
    assert "Nothing to be done" in study.snakemake(*arguments).stderr


def test_ctrl_c_keeps_the_answers_in_flight_and_a_second_live_run_is_refused(hosted, server, calls, tmp_path):
    study = hosted(tmp_path)
    server.delay = 2

    with running(study, DESCRIPTIONS) as run:
        wait_until(lambda: calls, study, run)
        assert "Directory cannot be locked" in study.snakemake(DESCRIPTIONS, check=False).stderr
        count = len(calls)
        wait_until(lambda: len(calls) > count, study, run)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait() != 0

    assert '  File "' not in printed(study)
    assert not (study.folder / DESCRIPTIONS).exists()
    server.delay = 0
    study.snakemake(DESCRIPTIONS)
    assert (len(calls), repeated(calls)) == (18, 0)


def test_a_failed_job_does_not_leave_an_old_table_passing_for_current(hosted, server, calls, tmp_path):
    study = hosted(tmp_path)
    study.snakemake(RESOLUTIONS)

    server.faults = lambda call: "quota"
    assert study.configure(corrections=correction(tmp_path)).snakemake(RESOLUTIONS, check=False).returncode
    server.faults = lambda call: None

    assert study.remade_by(RESOLUTIONS) == {"descriptions", "resolutions/ircot"}


def correction(folder):
    (folder / "corrections.csv").write_text("image,description,incongruity\ntest6.png,A cow.,\n")
    return str(folder / "corrections.csv")


def test_a_shard_that_was_written_but_not_recorded_is_made_again(hosted, tmp_path):
    study = hosted(tmp_path, shard_size=5)
    study.snakemake(DESCRIPTIONS)
    name = urlsafe_b64encode(b"results/shards/test-0/descriptions.parquet").decode()
    (tmp_path / ".snakemake/metadata" / name).rename(tmp_path / ".snakemake/incomplete" / name)

    assert study.remade_by(DESCRIPTIONS) == {"shards/test-0/descriptions", "descriptions"}


def test_two_runs_share_a_cache(hosted, calls, tmp_path):
    first = hosted(tmp_path / "first", cache=str(tmp_path / "cache"))
    second, third = (first.copy_to(tmp_path / name) for name in ("second", "third"))

    with running(first, DESCRIPTIONS) as one, running(second, DESCRIPTIONS) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    calls.clear()
    third.snakemake(DESCRIPTIONS)

    assert not calls
    assert first.table("descriptions").equals(second.table("descriptions"))
    assert first.table("descriptions").equals(third.table("descriptions"))
    assert not list(tmp_path.rglob("*.draft"))


@pytest.mark.parametrize(("folder", "size"), [("cache", "48k"), ("results", "24k")])
def test_a_full_disk_ends_in_one_line_and_loses_nothing(hosted, calls, tmp_path, folder, size):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("no private mounts here")
    study = hosted(tmp_path)
    (tmp_path / folder).mkdir()
    script = f'mount -t tmpfs -o size={size} none {folder} && "$@"; cp -a {folder} kept'

    full = subprocess.run(
        [*private, "sh", "-c", script, "sh", *command(study, DESCRIPTIONS)],
        cwd=tmp_path,
        env=environment(study),
        capture_output=True,
        text=True,
    )

    (line,) = [line for line in full.stderr.splitlines() if line.startswith("Error: ")]
    assert "No space left on device" in line
    assert '  File "' not in full.stderr
    (tmp_path / "kept").replace(tmp_path / folder)
    assert not [*tmp_path.rglob("*.draft"), *tmp_path.glob(DESCRIPTIONS)]
    study.snakemake(DESCRIPTIONS)
    assert study.table("descriptions").filter(status="ok").height == 9
    assert repeated(calls) <= 2 * IN_FLIGHT
