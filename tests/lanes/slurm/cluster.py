"""A Slurm cluster of one node. It runs only inside the namespaces that make check-slurm makes."""
import os
import pwd
import socket

from harness import run, start
from recorded import wait_until

NODE = "node1"
# Slurm's look-ups pass over 127.0.0.1 unless the machine has another address too.
ADDRESS = "127.0.0.2"


def configuration(folder):
    user = pwd.getpwuid(os.getuid()).pw_name
    return f"""
        ClusterName=psprof
        SlurmctldHost={NODE}({ADDRESS})
        SlurmUser={user}
        SlurmdUser={user}
        AuthType=auth/none
        CredType=cred/none
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        JobAcctGatherType=jobacct_gather/none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=batch_sched_delay=0
        SlurmdParameters=config_overrides
        MpiDefault=pmi2
        MailProg=/bin/true
        KillWait=10
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        NodeName={NODE} NodeAddr={ADDRESS} CPUs=16
        PartitionName=all Nodes={NODE} Default=YES State=UP
    """


def start_cluster(folder):
    """Gives the daemons. They end with the PID namespace at the latest."""
    assert os.getpid() == 1 and [name for _, name in socket.if_nameindex()] == ["lo"], \
        "run this through make check-slurm"
    socket.sethostname(NODE)
    run("ip", "link", "set", "lo", "up")
    run("ip", "address", "add", f"{ADDRESS}/8", "dev", "lo")
    for name in ("state", "spool"):
        (folder / name).mkdir(parents=True)
    (folder / "hosts").write_text(f"127.0.0.1 localhost\n{ADDRESS} {NODE}\n")
    run("mount", "--bind", folder / "hosts", "/etc/hosts")
    (folder / "slurm.conf").write_text(configuration(folder))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    with open(folder / "log", "w") as log:
        daemons = [start(f"/usr/sbin/{name}", "-D", stdout=log, stderr=log)
                   for name in ("slurmctld", "slurmd")]

    def is_up():
        assert all(daemon.poll() is None for daemon in daemons), (folder / "log").read_text()
        return run("sinfo", "-h", "-o", "%t", status=None).stdout.strip() == "idle"

    wait_until(is_up)
    return daemons
