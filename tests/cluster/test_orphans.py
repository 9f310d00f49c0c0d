import os
import subprocess
import sys

import pytest

from wisecrack.workflow.orphans import SNAKEMAKE_PID

JOB = """
from types import SimpleNamespace
from wisecrack.workflow.orphans import end_with_snakemake, prevent_orphans

prevent_orphans(SimpleNamespace(remote_exec={on_a_node}, is_main_process=False))
end_with_snakemake()
print("at work")
"""


@pytest.mark.parametrize(("on_a_node", "printed"), [(True, "at work\n"), (False, "")])
def test_only_a_clusters_job_starts_without_the_snakemake_that_sent_it(tmp_path, on_a_node, printed):
    with subprocess.Popen(["true"]) as gone:
        environment = os.environ | {SNAKEMAKE_PID: str(gone.pid)}
    command = [sys.executable, "-c", JOB.format(on_a_node=on_a_node)]

    job = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert (job.stdout, job.stderr) == (printed, "")
