"""How often --fail-above 5 trips on real runs, by resampling a pool of them."""
import random
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Unavailable, number, run, table

RUNS_A_SIDE = 5
TRIALS = 200
PACED_DEVIATION = 0.01
BUILDS = {"unchanged": ["100", "100"], "10% more work": ["110", "100"],
          "10% more in a function with 50%": ["100", "110"]}


def record_pools(size: int, paced: bool, chooser: random.Random) -> dict[str, list[Path]]:
    """The builds take turns, so that all meet the same noise. Mapped profiles are quick to read."""
    pools: dict[str, list[Path]] = {name: [] for name in ("base", *BUILDS)}
    for turn in range(size):
        for place, (name, pool) in enumerate(pools.items()):
            pool.append(Path(f"gate-{paced:d}-{turn}-{place}.xml").resolve())
            speed = [str(chooser.gauss(1, PACED_DEVIATION))] if paced else []
            run(["psrun", "-e", "cpu-clock", "--rate", "4999", "-o", "stages.xml", "stages",
                 *BUILDS.get(name, BUILDS["unchanged"]), *speed])
            run(["psprocess", "-x", "-o", str(pool[-1]), "stages.xml"])
    return pools


def trips(base: list[Path], new: list[Path]) -> bool:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        sides = [Path(folder, "base"), Path(folder, "new")]
        for side, documents in zip(sides, (base, new)):
            side.mkdir()
            for document in documents:
                (side / document.name).hardlink_to(document)
        result = subprocess.run(["psprocess", "--diff", *sides, "--fail-above", "5"],
                                capture_output=True, text=True)
    if result.returncode not in (0, 3):
        raise Unavailable(result.stderr.strip())
    return result.returncode == 3


def cpu_seconds(document: str) -> float:
    return sum(number(rf"<{kind}time>(\S+)<", document) for kind in ("user", "system"))


def try_builds(size: int, paced: bool) -> Iterator[list[str]]:
    chooser = random.Random(1)
    pools = record_pools(size, paced, chooser)
    for name in BUILDS:
        seconds = [cpu_seconds(path.read_text()) for path in pools[name]]
        tripped = sum(trips(chooser.sample(pools["base"], RUNS_A_SIDE),
                            chooser.sample(pools[name], RUNS_A_SIDE)) for _ in range(TRIALS))
        mean = statistics.mean(seconds)
        yield ["paced" if paced else "fixed", name, f"{mean:.2f}",
               f"{100 * statistics.stdev(seconds) / mean:.1f}", f"{100 * tripped / TRIALS:.1f}"]


def gate(rounds: int) -> None:
    size = RUNS_A_SIDE * max(rounds, 2)
    table(f"{RUNS_A_SIDE} runs a side, drawn {TRIALS} times from {size} a build",
          ["work", "new build", "a run, s", "its runs vary by, %", "`--fail-above 5` trips, %"],
          [*try_builds(size, paced=True), *try_builds(size, paced=False)])
