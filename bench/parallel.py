"""How true the activities and efficiencies are, against programs that time themselves."""
import json
import os
import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from measure import Unavailable, interleave, number, run, spread, table

HERE = Path(__file__).resolve().parent
PLANTED = str(HERE.parent / "tests/programs/planted.c")
CLASSES = ("PAPI", "perf", "itimer")
OPEN_MPI = "mpirun --allow-run-as-root -np 2"
RANKS = "steps=10 work=200 ranks=300 io=150"
THREADS = "steps=5 serial=150 io=150 work=150 uneven=150"


@dataclass
class Case:
    compiler: str
    launcher: str
    settings: str
    spins: bool = False  # and stays in user mode, so that CPU time shows all of it


CASES = {
    "Open MPI": Case("mpicc -DWITH_MPI", OPEN_MPI, RANKS, True),
    "Open MPI, yielding": Case("mpicc -DWITH_MPI", f"{OPEN_MPI} --mca mpi_yield_when_idle 1",
                               RANKS),
    "MPICH": Case("mpicc.mpich -DWITH_MPI", "mpirun.mpich -np 2", RANKS, True),
    "libgomp, spinning": Case("gcc -fopenmp", "env OMP_WAIT_POLICY=active", THREADS, True),
    "libgomp, sleeping": Case("gcc -fopenmp", "env OMP_WAIT_POLICY=passive", THREADS),
    "libomp, spinning": Case("clang -fopenmp", "env KMP_BLOCKTIME=infinite", THREADS, True),
    "libomp, sleeping": Case("clang -fopenmp", "env KMP_BLOCKTIME=0", THREADS),
    "libgomp, small writes": Case("gcc -fopenmp", "env", f"{THREADS} how=small"),
    "libgomp, large writes": Case("gcc -fopenmp", "env", f"{THREADS} how=large"),
    "libgomp, fsync": Case("gcc -fopenmp", "env", f"{THREADS} how=sync"),
}


def overview(launcher: str, flags: list[str], command: list[str]) -> tuple[str, Any]:
    """The program's output, and the overview of its profile."""
    shutil.rmtree("job", ignore_errors=True)
    output = run([*launcher.split(), "psrun", "-g", *flags, "-o", "job/", *command]).output
    return output, json.loads(run(["psprocess", "--format", "json", "job"]).output)["overview"]


def truth(output: str) -> tuple[dict[str, float], dict[str, float]]:
    """The shares of the time between MPI's start and end, and the efficiencies."""
    ranks = [{key: float(value) for key, value in re.findall(r"(\w+)=(\S+)", line)}
             for line in output.splitlines() if line.startswith("rank=")]
    whole = sum(rank["threads"] * rank["elapsed"] for rank in ranks)
    shares = {name: sum(rank[key] for rank in ranks) / whole
              for name, key in (("compute", "compute"), ("I/O", "io"), ("MPI", "mpi"))}
    shares["OpenMP wait"] = 1 - sum(shares.values())
    outside = [rank["elapsed"] - rank["mpi"] for rank in ranks]
    capacity = sum(rank["threads"] * time for rank, time in zip(ranks, outside))
    factors = {
        "load_balance": mean(outside) / max(outside),
        "communication": max(outside) / max(rank["elapsed"] for rank in ranks),
        "openmp": sum(rank["compute"] + rank["io"] for rank in ranks) / capacity,
        "openmp_serial": 1 - sum((rank["threads"] - 1) * rank["serial"]
                                 for rank in ranks) / capacity}
    factors["parallel"] = factors["load_balance"] * factors["communication"] * factors["openmp"]
    return shares, factors


def errors(case: Case, flags: list[str]) -> tuple[float, float]:
    """The largest error of a share, in points, and that of an efficiency."""
    program = "./" + re.sub(r"\W", "", case.compiler)
    if not os.path.exists(program):
        run([*case.compiler.split(), "-O2", "-g", "-o", program, PLANTED])
    output, found = overview(f"env OMP_NUM_THREADS=2 {case.launcher}", flags,
                             [program, *case.settings.split()])
    shares, factors = truth(output)
    amounts = {part["name"]: part["amount"] for part in found["activities"]
               if part["name"] != "MPI start-up"}
    if found["efficiency"]["problem"]:
        raise Unavailable(found["efficiency"]["problem"])
    return (max(100 * abs(amounts.get(name, 0) / sum(amounts.values()) - shares.get(name, 0))
                for name in {*amounts, *shares}),
            max(abs(found["efficiency"][name] - value) for name, value in factors.items()))


def worst(runs: list[tuple[float, float]]) -> str:
    shares, factors = [share for share, _ in runs], [factor for _, factor in runs]
    return f"{max(shares):.1f}, {max(factors):.3f}" if runs else ""


def activities(rounds: int) -> None:
    spinning = {name: case for name, case in CASES.items() if case.spins}
    for wall, cases in ((True, CASES), (False, spinning)):
        flags = ["--wall"] if wall else []
        rows = []
        for name, case in cases.items():
            results = interleave(min(rounds, 3), {
                sampler: partial(errors, case, [*flags, "--class", sampler])
                for sampler in CLASSES})
            rows.append([name] + [worst(results.get(sampler, [])) for sampler in CLASSES])
        table(f"The worst round's error of a share, in points, and of an efficiency: "
              f"psrun -g {' '.join(flags)}", ["program", *CLASSES], rows)


def beside_lammps(flags: list[str]) -> list[float]:
    """Its own load balance and share of communication, and ours of each."""
    _, found = overview(f"env OMP_NUM_THREADS=1 {OPEN_MPI}", flags,
                        ["lmp", "-in", str(HERE / "uneven.lmp"), "-screen", "none"])
    log = Path("log.lammps").read_text()
    loop = number(r"^Loop time of (\S+)", log)
    least, average = (number(rf"^Comm +{skipped}\| (\S+)", log) for skipped in ("", r"\| \S+ +"))
    factors = found["efficiency"]
    return [(loop - average) / (loop - least), factors["load_balance"], 100 * average / loop,
            100 * (1 - factors["load_balance"] * factors["communication"])]


def lammps(rounds: int) -> None:
    results = interleave(min(rounds, 3), {"psrun -g": partial(beside_lammps, []),
                                          "psrun -g --wall": partial(beside_lammps, ["--wall"])})
    table("LAMMPS on an uneven domain, beside its own timing table",
          ["profile", "its load balance", "ours", "its Comm, %", "our MPI, %"],
          [[name] + [spread((each[column] for each in runs), 2 if column < 2 else 1)
                     for column in range(4)] for name, runs in results.items()])
