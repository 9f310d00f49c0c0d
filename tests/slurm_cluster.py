"""Runs a command beside a real one-node Slurm with two make-believe GPUs. It needs root.

    python slurm_cluster.py FOLDER COMMAND...

Everything runs in namespaces of its own. The network has only loopback, /etc/slurm is a private mount that
no other process sees, and the daemons end with the command, even after a kill -9.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

CONFIGURATION = Path("/etc/slurm")
OTHER_CONFIGURATIONS = ("/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf")
PRIVATE = ("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child")
SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=task=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Gres=gpu:2
PartitionName=all Nodes={host} Default=YES MaxTime=1440 State=UP
"""


def refusal():
    """Why this machine must be left alone, if it must."""
    known = (CONFIGURATION / "slurm.conf", *OTHER_CONFIGURATIONS)
    found = [name for name in ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JOB_ID") if os.environ.get(name)]
    found += [str(path) for path in known if os.path.lexists(path)]
    return f"this machine has a Slurm of its own ({found[0]})" if found else None


def start(folder):
    def run(*command):
        subprocess.run(command, check=True, cwd=folder)

    host = socket.gethostname().partition(".")[0]
    for name in ("etc", "state", "spool"):
        (folder / name).mkdir(parents=True)
    (folder / "etc/slurm.conf").write_text(SETTINGS.format(host=host, folder=folder))
    (folder / "etc/gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    (folder / "hosts").write_text(f"127.0.0.1 localhost {host}\n")
    run("mount", "--bind", "etc", CONFIGURATION)
    run("mount", "--bind", "hosts", "/etc/hosts")
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # with one address, no name resolves

    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
    run("mungekey", "--create", f"--keyfile={folder}/munge.key")
    run("munged", "--force", f"--socket={folder}/munge.socket", *files)
    run("slurmctld")
    run("slurmd")
    for _ in range(60):
        if subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True).stdout.strip() == b"idle":
            return
        time.sleep(0.5)
    sys.exit(f"Slurm did not start; see its logs in {folder}")


if __name__ == "__main__":
    if reason := refusal():
        sys.exit(f"Not starting: {reason}")
    if sys.argv[1] != "--inside":
        os.execvp(PRIVATE[0], [*PRIVATE, sys.executable, __file__, "--inside", *sys.argv[1:]])
    start(Path(sys.argv[2]).absolute())
    # A shell, since a namespace's first process has to collect the orphans.
    os.execvp("bash", ["bash", "-c", '"$@"; exit', "bash", *sys.argv[3:]])
