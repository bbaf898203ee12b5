"""How each profiler is asked for 997 samples a second, and how its samples are read back."""
import os
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from measure import number, run

RATE = 997


class Profiler(ABC):
    output: str

    @abstractmethod
    def record(self, command: Sequence[str]) -> list[str]:
        """The command line that profiles command."""

    @abstractmethod
    def functions(self, program: str) -> Counter[str]:
        """The last recording's samples by function."""

    def samples(self, program: str) -> int:
        """The samples that were really taken."""
        return sum(self.functions(program).values())

    def size(self) -> int:
        path = Path(self.output)
        return sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]))


def count_rows(pattern: str, text: str, scale: float = 1) -> Counter[str]:
    counts: Counter[str] = Counter()
    for value, name in re.findall(pattern, text, re.M):
        counts[name] += round(float(value) * scale)
    return counts


class Psrun(Profiler):
    def __init__(self, *options: str) -> None:
        self.options = options
        self.output = f"psrun{''.join(options)}.xml"

    def record(self, command: Sequence[str]) -> list[str]:
        return ["psrun", "-o", self.output, *self.options, *command]

    def functions(self, program: str) -> Counter[str]:
        summary = run(["psprocess", self.output]).output.split("Function Summary")[1]
        return count_rows(r"^ *(\d+) +\S+% +\S+%  (.*)$", summary.split("Function:File")[0])

    def samples(self, program: str) -> int:
        return int(number(r'interrupts="(\d+)"', Path(self.output).read_text()))


class Perf(Profiler):
    def __init__(self, *options: str) -> None:
        self.options = options
        self.output = f"perf{''.join(options)}.data"

    def record(self, command: Sequence[str]) -> list[str]:
        Path(self.output).unlink(missing_ok=True)
        return ["perf", "record", "-e", "cpu-clock:u", "-F", str(RATE), "-o", self.output,
                *self.options, *command]

    def functions(self, program: str) -> Counter[str]:
        listed = run(["perf", "script", "-i", self.output, "-G", "-F", "ip,sym"]).output
        return Counter(line.split(None, 1)[-1] for line in listed.splitlines() if line.strip())


class Gprofng(Profiler):
    output = "gprofng.er"

    def record(self, command: Sequence[str]) -> list[str]:
        return ["gprofng", "collect", "app", "-p", f"{10 ** 6 // RATE}u", "-O", self.output,
                *command]

    def functions(self, program: str) -> Counter[str]:
        listed = run(["gprofng", "display", "text", "-metrics", "e.totalcpu:name", "-functions",
                      self.output]).output
        return count_rows(r"^ *(\d+\.\d*) +(?!<Total>)(\S.*)$", listed, RATE)


class Gperftools(Profiler):
    output = "gperftools.prof"

    def record(self, command: Sequence[str]) -> list[str]:
        return ["env", "LD_PRELOAD=libprofiler.so.0", f"CPUPROFILE={os.path.abspath(self.output)}",
                f"CPUPROFILE_FREQUENCY={RATE}", *command]

    def functions(self, program: str) -> Counter[str]:
        listed = run(["google-pprof", "--text", program, self.output]).output
        return count_rows(r"^ *(\d+) +\S+% +\S+% +\d+ +\S+% (\S+)", listed)


def everyone(*event: str) -> dict[str, Profiler]:
    return {**{f"psrun, class {name}": Psrun("--class", name, *event)
               for name in ("perf", "PAPI", "itimer")},
            "perf record": Perf(), "gprofng": Gprofng(), "gperftools": Gperftools()}
