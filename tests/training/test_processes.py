import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import psutil
import pytest
import torch
from safetensors.torch import load_file
from torch.distributed.elastic.multiprocessing import start_processes

import training_runs
from tiny_blip import make_blip
from training_runs import fail_in_the_second_process, train_all
from wisecrack.data.store import digest
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.models.interface import Example
from wisecrack.training.checkpoints import Checkpoints
from wisecrack.training.finetune import finetune
from wisecrack.training.processes import COUNT_VARIABLE, process_count, run_in_processes
from wisecrack.training.recipe import Recipe
from wisecrack.training.task import Task

# Seven examples make batches of three, three and one: one process has more passes, and then the other none.
RECIPE = Recipe(1.5, 0.001, 3, 0, lora_rank=4, lora_alpha=8, seed=0, precision="float32", tune="full")
ANSWERS = ("a dream", "the cat is in a dream again", "late", "a big red dream boat on the moon")
CASES = {
    "cross-entropy": ("llava", {}),
    "position-conditioned": ("llava", {"position_width": 2}),
    "negative sampling": ("llava", {"negative_sampling": 5}),
    "recomputed": ("smolvlm", {"position_width": 2, "negative_sampling": 5}),
    "bfloat16": ("smolvlm", {"precision": "bfloat16"}),
    "tied weights": ("blip", {}),
    "LoRA, cross-entropy": ("llava", {"tune": "lora"}),
    "LoRA, position-conditioned": ("llava", {"tune": "lora", "position_width": 2}),
    "LoRA, negative sampling": ("smolvlm", {"tune": "lora", "negative_sampling": 5}),
}
RESUMED = ("negative sampling", "bfloat16", "LoRA, negative sampling")


@pytest.fixture(scope="module")
def tasks(tiny, pictures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blip")
    models = tiny | {"blip": make_blip(folder / "tiny-blip")}

    def task(model, changes):
        shown = [*pictures[:4], *(pictures[:3] if model == "blip" else [None] * 3)]
        train = [Example(p, "a joke" + " maybe" * n, ANSWERS[n % 4 :]) for n, p in enumerate(shown)]
        checkpoint = find_checkpoint(str(models[model]), None, folder)
        return Task(checkpoint, train, train[:1], replace(RECIPE, **changes), {2: 0.3, 130: 0.5})

    return {name: task(*case) for name, case in CASES.items()}


@pytest.fixture(scope="module")
def trained(tasks, tmp_path_factory):
    """The folders of every case in one process and in two, and how the two ended.

    Starting processes is slow, so the same two also take up the last checkpoints that one process left.
    """
    if torch.accelerator.device_count() == 1:
        pytest.skip("two processes cannot share a GPU; hide it to run them on the CPU")
    alone, together, resumed = map(tmp_path_factory.mktemp, ("alone", "together", "resumed"))
    train_all([run_of(task, alone / name) for name, task in tasks.items()])
    shutil.copytree(alone, resumed, ignore=shutil.ignore_patterns("adapter"), dirs_exist_ok=True)
    runs = [run_of(task, together / name) for name, task in tasks.items()]
    runs += [run_of(tasks[name], resumed / name) for name in RESUMED]
    with pytest.raises(WisecrackError) as failure:
        run_in_processes(partial(fail_in_the_second_process, runs), 2)
    return {"alone": alone, "together": together, "resumed": resumed, "failure": str(failure.value)}


def run_of(task, folder):
    return task, Checkpoints(folder, digest(task.content()))


def losses(folder):
    curve = json.loads((folder / "adapter/curve.json").read_text())
    return {(point["split"], point["step"]): (point["loss"], point["cross_entropy"]) for point in curve}


def assert_same_adapter(found, expected, tolerance=1e-4):
    torch.testing.assert_close(losses(found), losses(expected), rtol=tolerance, atol=0)
    weights = [load_file(folder / "adapter/adapter_model.safetensors") for folder in (found, expected)]
    # The gradient of a key's bias is only rounding, which AdamW scales up to whole steps.
    torch.testing.assert_close(
        *({name: w for name, w in each.items() if not name.endswith("key.bias")} for each in weights),
        rtol=tolerance,
        atol=tolerance,
    )


def wait_until(is_done):
    deadline = time.monotonic() + 600
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_two_processes_give_the_update_of_one(trained, name):
    together, alone = trained["together"] / name, trained["alone"] / name
    (found, share), (expected, _) = (torch.load(folder / "gradients.pt") for folder in (together, alone))
    tolerance = 0.02 if name == "bfloat16" else 1e-4

    # In bfloat16 a small gradient can be the sum of large ones, and keeps their rounding.
    torch.testing.assert_close(found, expected, rtol=tolerance, atol=0.005 if name == "bfloat16" else 1e-5)
    assert_same_adapter(together, alone, tolerance)
    assert share == pytest.approx(1 if "LoRA" in name else 0.5, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", RESUMED)
def test_two_processes_resume_what_one_began(trained, name):
    tolerance = 0.02 if name == "bfloat16" else 1e-4

    assert_same_adapter(trained["resumed"] / name, trained["alone"] / name, tolerance)


@pytest.mark.slow
def test_one_failure_ends_all_the_processes_with_its_own_message(trained):
    assert trained["failure"] == "only the second fails"
    assert not [p for p in psutil.Process().children() if "wisecrack.training.worker" in p.cmdline()]


@pytest.mark.slow
def test_a_job_killed_in_a_save_leaves_no_process_and_resumes(tasks, trained, tmp_path, monkeypatch):
    task, notes = tasks["negative sampling"], tmp_path / "notes"
    notes.mkdir()
    (tmp_path / "work").write_bytes(pickle.dumps(([run_of(task, tmp_path / "checkpoints")], notes)))
    with subprocess.Popen([sys.executable, training_runs.__file__, tmp_path / "work"]) as job:
        try:
            wait_until(lambda: job.poll() is not None or len(list(notes.iterdir())) == 2)
            workers = [psutil.Process(int(note.name)) for note in notes.iterdir()]
        finally:
            job.kill()
    assert len(workers) == 2
    wait_until(lambda: all(map(has_ended, workers)))
    shutil.copytree(tmp_path / "checkpoints", tmp_path / "two/checkpoints")
    steps, step = [], training_runs.Trainer.step
    monkeypatch.setattr(training_runs.Trainer, "step", lambda *given: steps.append(1) or step(*given))

    for count, folder in [("1", tmp_path), ("2", tmp_path / "two")]:
        monkeypatch.setenv(COUNT_VARIABLE, count)
        finetune(task.checkpoint, task.train, task.dev, task.recipe, task.penalty, folder, tmp_path)
        assert_same_adapter(folder, trained["alone"] / "negative sampling")

    assert len(steps) == 4  # of five, and in this process only when it is the one


def test_a_process_that_dies_stops_the_job_with_one_line(monkeypatch, capfd):
    def start_and_kill(*arguments):
        started = start_processes(*arguments)
        os.kill(started.pids()[1], signal.SIGKILL)
        return started

    monkeypatch.setattr("wisecrack.training.processes.start_processes", start_and_kill)
    on_ctrl_c = signal.getsignal(signal.SIGINT)

    with pytest.raises(WisecrackError, match=r"^a training process ended with status -9, .* run again"):
        run_in_processes(print, 2)
    assert signal.getsignal(signal.SIGINT) == on_ctrl_c
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("devices", "asked", "expected"),
    [(0, "", 1), (0, "3", 3), (4, "", 4), (4, "2", 2), (4, "5", "only 4"), (0, "0", "'0'"), (0, "x", "'x'")],
)
def test_every_accelerator_gets_a_process_unless_fewer_are_asked_for(monkeypatch, devices, asked, expected):
    device = torch.device("cuda" if devices else "cpu")
    monkeypatch.setattr("wisecrack.training.processes.best_device", lambda: device)
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: devices)
    monkeypatch.setenv(COUNT_VARIABLE, asked)

    if isinstance(expected, int):
        assert process_count() == expected
    else:
        with pytest.raises(WisecrackError, match=expected):
            process_count()
