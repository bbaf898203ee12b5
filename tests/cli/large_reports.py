"""Profiles that are too large for an HTML report to hold whole, and a page's data."""
import json
import random
import re
from pathlib import Path

from documents import Image, element
from harness import run
from timed import TimedDocument

PAGE_BYTES_MAX = 10_000_000
RANKS, SLOW_RANK, IDLE_RANK = 1100, 777, 123
CODE = Image.named("[solver]", "main", "solve", "relax", "pack")
MPI = Image.named("/lib/libmpi.so.40", "PMPI_Allreduce")


def page_data(*arguments):
    """The report in the page, and what only the page has."""
    run("psprocess", "--format", "html", "-o", "report.html", *arguments)
    assert Path("report.html").stat().st_size <= PAGE_BYTES_MAX
    return [json.loads(text) for text in re.findall(
        r'<script type="application/json"[^>]*>(.*?)</script>', Path("report.html").read_text(),
        re.S)]


def many_ranks(folder, ranks=RANKS):
    """Each computes for 0.6 s of 1 s, but for the slow one and the idle one."""
    for rank in range(ranks):
        busy = {SLOW_RANK: 0.9, IDLE_RANK: 0.1}.get(rank, 0.6)
        document = TimedDocument(stride=100, rank=rank, ranks=ranks, host=f"node{rank // 100}")
        document.during(0, busy, CODE.at("relax"), stack=[CODE.at("main", 8)])
        document.during(busy, 1, MPI.at("PMPI_Allreduce"), stack=[CODE.at("main", 16)])
        document.write(f"{folder}/{rank}.xml")
    return folder


def long_names(path, functions=1500, name_bytes=3000, relax=6000):
    """solve calls relax in the first second, and in the next each of many functions once."""
    names = [f"f{i:04}_".ljust(name_bytes, "x") for i in range(functions)]
    many = Image.named("[templates]", *names)
    stack = [CODE.at("main", 8), CODE.at("solve", 8)]
    document = TimedDocument().at(0, CODE.at("relax"), relax, span=1, stack=stack)
    for i, name in enumerate(names):
        document.at(1 + i / functions, many.at(name), stack=stack)
    return document.write(path)


class DeepDocument(TimedDocument):
    """Writes a chain of calls as one element, and not as one for each call."""

    def stacks_xml(self):
        sites = [element("ps:site", image=self.images[site.image], pc=f"{site.address:x}")
                 for site in self.sites]
        chains = []
        for node, (parent, site) in enumerate(self.calls):
            if parent != node - 1:
                chains.append((parent, []))
            chains[-1][1].append(str(site))
        return element("ps:stacks", sites + [element("ps:calls", " ".join(chain), from_=parent)
                                             for parent, chain in chains])


def deep_recursion(path, stacks=420, depth=500):
    """Half of the samples are in solve's relax, and then half in a, by random paths under pack."""
    chance = random.Random(1)
    steps = Image.named("[steps]", *"abcdefgh")
    calls = [steps.at(name, 8) for name in steps.symbols]
    document = DeepDocument().at(0, CODE.at("relax"), stacks, span=1,
                                 stack=[CODE.at("main", 8), CODE.at("solve", 8)])
    for i in range(stacks):
        document.at(1 + i / stacks, steps.at("a"), stack=[
            CODE.at("main", 16), CODE.at("pack", 8), *chance.choices(calls, k=depth)])
    return document.write(path)
