"""Made-up jobs of many ranks, packs of them, and comparing what psprocess says of each."""
import gzip
import json
import random
import re
from pathlib import Path

from documents import CLOCK, FAULTS, WALL, Image
from harness import run
from parallel import LIBRARIES, MAIN, WORKER
from timed import TimedDocument

LARGE = 300  # ranks; psprocess pools above 256
SLOW_RANK = 177
OWN = "main solve relax halo assemble dump rare relax._omp_fn.0"
IMAGES = [Image.named(path, *names.split()) for path, names in LIBRARIES.items()
          if path != "[kernel]"] + [Image.named("[solver]", *OWN.split())]


def sites(stack):
    return [next(image for image in IMAGES if name in image.symbols).at(name, 8)
            for name in stack.split()]


def stacks_of_rank(rank, chance, waits):
    """Rows of thread, stack, milliseconds and labels. Thread 1 is OpenMP's, and thread 2 MPI's."""
    work = chance.randrange(900, 1100) / 10 + 80 * (rank == SLOW_RANK)
    rows = [(0, f"{MAIN} PMPI_Init progress", 10, {}),
            (0, f"{MAIN} assemble", chance.randrange(20, 30), {}),
            (0, f"{MAIN} solve relax GOMP_parallel relax._omp_fn.0", work, {}),
            (0, f"{MAIN} solve halo PMPI_Allreduce progress", 200 - work, {}),
            (0, f"{MAIN} assemble relax GOMP_parallel relax._omp_fn.0", 9, {}),
            (1, f"{WORKER} relax._omp_fn.0", work - chance.randrange(20), {}),
            (1, f"{WORKER} spin", chance.randrange(20, 40), {}),
            (2, "start_thread listener poll", 3, {})]
    if rank % 50 == 7:
        rows.append((0, f"{MAIN} rare", 1 + rank // 50, {}))
        rows.append((0, f"{MAIN} rare PMPI_Barrier progress", 2, {}))
    if waits:
        rows.append((0, f"{MAIN} dump write", chance.randrange(5, 15),
                     dict(state="blocked", syscall="write", ps_file=f"/data/out.{rank % 3}")))
    return rows


def write_job(folder, ranks=LARGE, stacks=True, waits=False, job="job-1"):
    """Ranks of three threads on hosts of 64, with times, usage and a second event."""
    for rank in range(ranks):
        chance, clocks = random.Random(rank), [0.0] * 3
        event = (WALL if waits else CLOCK)._replace(period=100_000)
        document = TimedDocument(event, job=job, rank=rank, ranks=ranks,
                                 host=f"node{rank // 64}", start=f"1772529340.{rank:06}")
        for thread, stack, ms, labels in stacks_of_rank(rank, chance, waits):
            *callers, leaf = sites(stack)
            document.at(clocks[thread], leaf, round(10 * ms), span=ms / 1000, thread=thread,
                        stack=callers if stacks else (), **labels)
            clocks[thread] += ms / 1000
        *callers, leaf = sites(f"{MAIN} assemble")
        document.at(0.02, leaf, 10 + rank * 7 % 101, event=FAULTS, stack=callers if stacks else ())
        document.used(0, 0.1, resident_kb=1024, written_bytes=1 << 20, writes=1)
        document.used(0.1, 0.2, resident_kb=4096)
        document.write(f"{folder}/{rank}.xml")
    return Path(folder)


def pack(output, *arguments, **options):
    run("psprocess", "--pack", "-o", output, *arguments, **options)
    return output


def pack_part(number, count, *inputs, output="parts/%r.xml.gz"):
    """As one task of a launcher."""
    return run("psprocess", "--pack", "-o", output, *inputs,
               env=dict(PMI_RANK=str(number), PMI_SIZE=str(count)))


def said(flags, *inputs, ignoring=()):
    """All that psprocess writes, without the input's name in the commands that it suggests, and
    without the notes that hold any of the ignored words."""
    result = run("psprocess", *flags.split(), *inputs, text=False)
    output = gzip.decompress(result.stdout) if "pprof" in flags else result.stdout
    text = (output + result.stderr).decode(errors="replace")
    for words in ignoring:
        text = re.sub(rf"^(- |psprocess: note: |desc: Note: ).*{words}.*\n", "", text, flags=re.M)
    return re.sub(rf"(psprocess [^\n\"]*? )({re.escape(str(inputs[0]))}|FILE\.\.\.)", r"\1", text)


def tables(*arguments):
    """The JSON report, but for what names the input or is an estimate over time."""
    data = json.loads(run("psprocess", "--format", "json", *arguments).stdout)
    for finding in data["findings"]:
        del finding["command"]
    return {name: part for name, part in data.items() if name not in ("notes", "timeline")}
