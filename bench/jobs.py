"""Writes the documents of an MPI job of any size, by varying a recording of LAMMPS on two ranks.

The recording gives the binaries, the call paths and their weights. The instructions that follow
each sampled one widen it to a population, from which a rank hits ELEMENTS. Drawing those takes too
long to do for every rank of a large job, so ranks take turns at BODIES draws, each with a load,
times, process IDs and a host of its own.
"""
import argparse
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from measure import Unavailable, run

ELEMENTS = 1000
BODIES = 509
RANKS_A_HOST = 64
SAMPLES = 20000  # of a rank, one each millisecond
START_UP = 0.04  # the share of a rank's samples that come before the solver
COMPUTE, SLOW_COMPUTE = 0.65, 0.95  # the share of the solver that is outside MPI
NOISE = 0.015  # of that share, between ranks
NEIGHBOURS = 12
TICKS_A_SAMPLE = 10
VLQ_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

Site = tuple[int, int]  # an image, and an address in it


class Element(NamedTuple):
    image: int
    task: int
    pc: int
    callers: tuple[Site, ...]  # the outermost first


@dataclass
class Recording:
    head: str  # up to the stacks
    event: str  # the start of hwpcprofiledata
    images: list[str]
    weights: dict[Element, float]

    def passes(self, element: Element, library: str) -> bool:
        return any(library in self.images[image]
                   for image in (element.image, *(image for image, _ in element.callers)))


@dataclass
class Body:
    """A document with fields for str.format, and the counts that a rank's load shifts between."""
    text: str
    compute: int
    mpi: int


def part(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.S)
    if not found:
        raise Unavailable(f"the recording has no {pattern}")
    return found[0]


def images_of(text: str) -> list[str]:
    return re.findall(r'<ps:image path="([^"]*)"', text)


def recorded_elements(text: str, images: list[str]) -> Counter[Element]:
    """With images numbered as in the given list. Others, and cut stacks, are left out."""
    own = [images.index(path) if path in images else -1 for path in images_of(text)]
    sites = [(own[int(image)], int(pc, 16)) if image else (-1, 0)
             for image, pc in re.findall(r'<ps:site (?:image="(\d+)" pc="(\w+)"|cut)', text)]
    nodes: list[tuple[Site, ...]] = []
    for parent, numbers in re.findall(r'<ps:calls(?: from="(\d+)")?>([^<]*)', text):
        path = nodes[int(parent)] if parent else ()
        for number in numbers.split():
            path += (sites[int(number)],)
            nodes.append(path)
    counts: Counter[Element] = Counter()
    for image, module in re.findall(r'<module [^>]*ps:image="(\d+)">(.*?)</module>', text, re.S):
        for task, samples in re.findall(r'<samples ps:task="(\d+)">(.*?)</samples>', module, re.S):
            for pc, caller, count in re.findall(r'pc="(\w+)" ps:caller="(\d+)".*?>(\d+)', samples):
                element = Element(own[int(image)], int(task), int(pc, 16), nodes[int(caller)])
                if element.image >= 0 and all(image >= 0 for image, _ in element.callers):
                    counts[element] += int(count)
    return counts


def instructions_after(binary: str, pcs: Iterable[int]) -> dict[int, list[int]]:
    """For each address, the next instructions up to where the flow may leave the function."""
    ranges: list[list[int]] = []
    for pc in sorted(set(pcs)):
        if ranges and pc - ranges[-1][-1] < 16384:
            ranges[-1].append(pc)
        else:
            ranges.append([pc])
    following = {}
    for near in ranges:
        code = re.findall(r"^ *(\w+):\t(.*)", run(
            ["objdump", "-d", "--no-show-raw-insn", f"--start-address={near[0]}",
             f"--stop-address={near[-1] + 8 * NEIGHBOURS}", binary]).output, re.M)
        position = {int(address, 16): i for i, (address, _) in enumerate(code)}
        for pc in position.keys() & near:
            ahead = code[position[pc]:][:NEIGHBOURS + 1]
            last = next((i for i, (_, text) in enumerate(ahead)
                         if re.search(r"\b(ret|jmp|call|b|br|bl)\b", text)), NEIGHBOURS)
            following[pc] = [int(address, 16) for address, _ in ahead[1:last + 1]]
    return following


def read_recording(folder: Path) -> Recording:
    texts = [path.read_text() for path in sorted(folder.glob("*.xml"))]
    text = max(texts, key=lambda text: len(images_of(text)))
    images = images_of(text)
    tasks = text.count("<ps:task ")
    counts = sum((recorded_elements(each, images) for each in texts), Counter[Element]())
    weights = {element: float(count) for element, count in counts.items() if element.task < tasks}
    for image, path in enumerate(images):
        own = [element for element in weights if element.image == image]
        following = instructions_after(path, (e.pc for e in own)) if os.path.isfile(path) else {}
        for element in own:
            for pc in following.get(element.pc, []):
                weights.setdefault(element._replace(pc=pc), 0.1)
    return Recording(part(r".*?(?=\t<ps:stacks)", text),
                     part(r"\t<hwpcprofiledata.*?</profileinfo>\n", text), images, weights)


@cache
def record(folder: Path | None = None) -> Recording:
    """A folder keeps the recording for later calls, which then give the same job for a seed."""
    if folder is None:
        with tempfile.TemporaryDirectory() as temporary:
            return record(Path(temporary))
    if not list(folder.glob("*.xml")):
        folder.mkdir(exist_ok=True)
        run(["env", "OMP_NUM_THREADS=1", "mpirun", "--allow-run-as-root", "--oversubscribe",
             "-np", "2", "psrun", "-g", "-o", str(folder / "%r.xml"), "lmp", "-log", "none",
             "-screen", "none", "-in", str(Path(__file__).resolve().parent / "uneven.lmp")])
    return read_recording(folder)


@cache
def vlq(number: int) -> str:
    return VLQ_DIGITS[number] if number < 32 else VLQ_DIGITS[32 + number % 32] + vlq(number // 32)


def stacks_text(elements: Iterable[Element]) -> tuple[str, dict[tuple[Site, ...], int]]:
    """The stacks element, and the number of each call path in it."""
    sites: dict[Site, int] = {}
    nodes: dict[tuple[Site, ...], int] = {}
    calls = []
    for path in dict.fromkeys(element.callers for element in elements):
        known = next((n for n in range(len(path), 0, -1) if path[:n] in nodes), 0)
        if known < len(path):
            parent = f' from="{nodes[path[:known]]}"' if known else ""
            for n in range(known, len(path)):
                nodes[path[:n + 1]] = len(nodes)
            numbers = " ".join(str(sites.setdefault(site, len(sites))) for site in path[known:])
            calls.append(f"\t\t<ps:calls{parent}>{numbers}</ps:calls>\n")
    listed = (f'\t\t<ps:site image="{image}" pc="{pc:x}"/>\n' for image, pc in sites)
    return "".join(["\t<ps:stacks>\n", *listed, *calls, "\t</ps:stacks>\n"]), nodes


def modules_text(images: Sequence[str], counts: Iterable[tuple[Element, object]],
                 nodes: dict[tuple[Site, ...], int]) -> str:
    lines = []
    image = task = -1
    for element, count in counts:
        if (element.image, element.task) != (image, task):
            lines.append("\t\t\t</samples>\n" * (image >= 0))
            if element.image != image:
                lines.append("\t\t</module>\n" * (image >= 0))
                lines.append(f'\t\t<module file="{images[element.image]}" offset="0" '
                             f'ps:image="{element.image}">\n')
            image, task = element.image, element.task
            lines.append(f'\t\t\t<samples ps:task="{task}">\n')
        lines.append(f'\t\t\t\t<sample pc="{element.pc:x}" ps:caller="{nodes[element.callers]}">'
                     f"{count}</sample>\n")
    return "".join(lines) + "\t\t\t</samples>\n\t\t</module>\n"


def timeline_text(phases: Sequence[tuple[list[int], list[int]]], ranks: int,
                  generator: random.Random) -> str:
    """A phase has the numbers of its elements, and their counts. The budget is psrun's."""
    budget = min(256000, max(12000000 // ranks, 10000))
    spans = min(budget // 200, 512)
    length = SAMPLES * TICKS_A_SAMPLE // spans
    series = "".join(vlq(number) for span in range(spans) for number in (
        0, length, 38000 + min(span, 4) * 500 + generator.randrange(100), length // 10, 0,
        generator.choice((0, 0, 0, 82)), 0, 0))
    stride = 1
    while SAMPLES // stride * 4 + len(series) > budget:
        stride *= 2
    moments, before, at = [], 0, 0
    for numbers, counts in phases:
        for number in generator.choices(numbers, counts, k=sum(counts) // stride):
            tick = (at + generator.randrange(stride)) * TICKS_A_SAMPLE
            moments.append(vlq(2 * (tick - before)) + vlq(number))
            before, at = tick, at + stride
    return (f'\t<ps:timeline stride="{stride}">\n\t\t<ps:moments>{"".join(moments)}</ps:moments>\n'
            f'\t\t<ps:series process="{{pid}}">{series}</ps:series>\n\t</ps:timeline>\n')


def head_text(recording: Recording) -> str:
    text = (recording.head + "@" + recording.event).replace("{", "{{").replace("}", "}}")
    seconds = SAMPLES / 1000
    megahertz = float(part(r'(?<=<clockspeed units="MHz">)[^<]+', text))
    for pattern, replacement in [
        (r"(?<=<hostname>)[^<]*", "node{host:04}"), (r"(?<=<pid>)\d+", "{pid}"),
        (r'(?<= process=")\d+', "{pid}"),
        (r'tid="\d+" number="(\d+)', r'tid="{tids[\1]}" number="\1'),
        (r'(?<= rank=")\d+', "{rank}"), (r'(?<= ranks=")\d+', "{ranks}"),
        (r'(?<= start=")(\d+)\.\d+', r"\1.{start_us:06}"),
        (r'(?<=<wallclock units="ticks">)\d+', f"{seconds * megahertz * 1e6:.0f}"),
        (r"(?<=<usertime>)[^<]*", f"{seconds - 0.1:.6f}"), (r"(?<=<systemtime>)[^<]*", "0.100000"),
        (r'(?<= unsampled=")[^"]*', "0.100000"),
        (r'(number="0"[^>]* cpu=")[^"]*', rf"\g<1>{seconds:.6f}"),
        (r'(?<= affinity=")[^"]*', "{cpu}"), (r"(?<=<threshold>)\d+", "1000000"),
        (r'(?<=interrupts=")\d+|(?<=<totalsamples>)\d+', str(SAMPLES)),
    ]:
        text = re.sub(pattern, replacement, text)
    return text


class Drawer:
    """Draws bodies from a recording's population."""

    def __init__(self, recording: Recording, ranks: int, generator: random.Random) -> None:
        self.recording, self.ranks, self.generator = recording, ranks, generator
        self.before_stacks, _, self.after_stacks = head_text(recording).rpartition("@\t")
        self.population = sorted(recording.weights)
        self.weights = [recording.weights[element] for element in self.population]
        self.kinds = ["start" if not recording.passes(element, "liblammps") else
                      "mpi" if recording.passes(element, "libmpi.") else "compute"
                      for element in self.population]

    def counts(self, hit: list[int], kind: str, total: int) -> dict[int, int]:
        """Shares total among the hit elements of a kind, giving each at least 1."""
        own = [i for i in hit if self.kinds[i] == kind]
        if not own:
            raise Unavailable(f"the recording has no samples of the kind {kind}")
        scale = max(total - len(own), 0) / sum(self.weights[i] for i in own)
        counts = {i: 1 + int(self.weights[i] * scale * self.generator.uniform(0.8, 1.1))
                  for i in own}
        counts[max(counts, key=counts.__getitem__)] += max(total - sum(counts.values()), 0)
        return counts

    def draw(self, compute_share: float) -> Body:
        keys = [self.generator.expovariate(weight) for weight in self.weights]
        hit = sorted(sorted(range(len(keys)), key=keys.__getitem__)[:ELEMENTS])
        start = self.counts(hit, "start", int(SAMPLES * START_UP))
        solver = SAMPLES - sum(start.values())
        mpi = self.counts(hit, "mpi", int(solver * (1 - compute_share)))
        compute = self.counts(hit, "compute", solver - sum(mpi.values()))
        hottest = [max(counts, key=counts.__getitem__) for counts in (compute, mpi)]
        shown = {i: str(count) for i, count in (start | mpi | compute).items()}
        shown |= {hottest[0]: "{compute}", hottest[1]: "{mpi}"}
        number = {i: n for n, i in enumerate(hit)}
        stacks, nodes = stacks_text(self.population[i] for i in hit)
        text = (self.before_stacks + stacks + "\t" + self.after_stacks +
                modules_text(self.recording.images, ((self.population[i], shown[i]) for i in hit),
                             nodes) + "\t</hwpcprofiledata>\n" +
                timeline_text([([number[i] for i in phase], list(phase.values()))
                               for phase in (start, mpi | compute)], self.ranks, self.generator) +
                "</hwpcreport>\n")
        total = sum(sum(counts.values()) for counts in (start, mpi, compute))
        return Body(text.replace(f">{SAMPLES}</totalsamples>", f">{total}</totalsamples>"),
                    compute[hottest[0]], mpi[hottest[1]])


def slow_rank(ranks: int) -> int:
    return ranks * 5 // 7


def write_job(folder: Path, ranks: int, seed: int = 1, recording: Recording | None = None) -> None:
    """Writes RANK.xml for each rank. slow_rank() computes about 1.45 times as long as the rest."""
    generator = random.Random(seed)
    drawer = Drawer(recording or record(), ranks, generator)
    bodies = [drawer.draw(COMPUTE) for _ in range(min(ranks, BODIES))]
    folder.mkdir(parents=True, exist_ok=True)
    for rank in range(ranks):
        is_slow = rank == slow_rank(ranks)
        body = drawer.draw(SLOW_COMPUTE) if is_slow else bodies[rank % len(bodies)]
        shift = 0 if is_slow else int(generator.gauss(0, NOISE * COMPUTE * SAMPLES))
        shift = max(1 - body.compute, min(shift, body.mpi - 1))
        pid = 5000 + 16 * rank
        (folder / f"{rank}.xml").write_text(body.text.format(
            rank=rank, ranks=ranks, host=rank // RANKS_A_HOST, cpu=rank % RANKS_A_HOST, pid=pid,
            tids=range(pid, pid + 16), start_us=generator.randrange(20000),
            compute=body.compute + shift, mpi=body.mpi - shift))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("ranks", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--recording", type=Path, metavar="FOLDER",
                        help="where to keep the recording, or find the one made before")
    arguments = parser.parse_args()
    if arguments.ranks < 1:
        parser.error("give 1 rank or more")
    try:
        write_job(arguments.folder, arguments.ranks, arguments.seed, record(arguments.recording))
    except Unavailable as reason:
        parser.exit(1, f"{parser.prog}: {reason}\n")


if __name__ == "__main__":
    main()
