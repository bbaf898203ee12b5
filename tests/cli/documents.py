"""Builds valid documents, for tests that need exact answers.

    code = Image.named("[solver]", "main", "relax")     # embedded symbols: needs no binary
    real = Image.binary(build("split.c"))               # path, build ID and symbols of a real file
    document = Document(rank=0, ranks=4)
    document.add(code.at("relax", 8), 70, stack=[code.at("main")], thread=1)
    document.add(real.at_line(12), 30, event=Event("page-faults", period=1))
    document.write("a.xml")

    flat("a.xml", {"relax": 70, "main": 30}, rank=1)    # the same, in short
    Document(counts={"PAPI_TOT_CYC": 10**9}).write("counts.xml")
"""
import gzip
import re
from collections import Counter, namedtuple
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from harness import run

Site = namedtuple("Site", "image address")
# unit is events, cpu-ns or wall-ns; skid is next, memory or none.
Event = namedtuple(
    "Event", "name period unit skid domain class_name description lost interrupts",
    defaults=(1000, "events", "next", "user", "perf", None, 0, None))
# An entry of Document's counts may be this instead of a number. A share of 0 is "not counted".
Count = namedtuple("Count", "value share description", defaults=(None, None))

CLOCK = Event("cpu-clock", 1_000_000, "cpu-ns")
WALL = Event("wall-clock", 1_000_000, "wall-ns")
CYCLES = Event("PAPI_TOT_CYC", 1_000_000, class_name="PAPI", description="Total cycles")
INSTRUCTIONS = Event("PAPI_TOT_INS", 1_000_000, class_name="PAPI",
                     description="Instructions completed")
FAULTS = Event("page-faults", 1, skid="none")
FUNCTION_BYTES = 0x100


def with_bytes_escaped(value):
    """What XML cannot hold becomes U+EF00 + the byte. Invalid UTF-8 arrives as surrogates."""
    return re.sub("[\x00-\x1f\udc80-\udcff]", lambda found: chr(0xEF00 + ord(found[0]) % 256),
                  str(value))


def element(tag, content=(), **attributes):
    """content is text, or a list of elements. ps_x is the attribute ps:x; None leaves it out."""
    words = "".join(f" {name.rstrip('_').replace('ps_', 'ps:')}="
                    f"{quoteattr(with_bytes_escaped(value))}"
                    for name, value in attributes.items() if value is not None)
    if not isinstance(content, (list, tuple)):
        return f"<{tag}{words}>{escape(with_bytes_escaped(content))}</{tag}>\n"
    return f"<{tag}{words}>\n{''.join(content)}</{tag}>\n" if content else f"<{tag}{words}/>\n"


class Image:
    """A module. symbols maps names to (start, length); a file's are not written."""

    def __init__(self, path, kind="file", build_id=None, symbols=(), size=None, modified=None):
        self.path, self.kind, self.build_id = str(path), kind, build_id
        self.symbols, self.size, self.modified = dict(symbols), size, modified

    @classmethod
    def named(cls, path, *functions, kind="jit"):
        """Code that carries its own symbols, each FUNCTION_BYTES long."""
        return cls(path, kind, symbols={name: (0x1000 + i * FUNCTION_BYTES, FUNCTION_BYTES)
                                        for i, name in enumerate(functions)})

    @classmethod
    def binary(cls, path, symbols_from=None):
        """A real ELF file. A stripped one can take its addresses from an unstripped twin."""
        path = Path(path).resolve()
        build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)
        listed = re.findall(r"^(\w+) (\w+) [TtWi] (.*)$",
                            run("nm", "-S", symbols_from or path).stdout, re.M)
        return cls(path, "file", build_id and build_id[1],
                   {name: (int(start, 16), int(size, 16)) for start, size, name in listed},
                   path.stat().st_size, path.stat().st_mtime_ns)

    def at(self, where, offset=0):
        """The site at a symbol, spelt as in the binary, or at an address."""
        return Site(self, (self.symbols[where][0] if isinstance(where, str) else where) + offset)

    def at_line(self, number, file=""):
        """The first instruction of a line, in a source whose name ends with file."""
        rows = re.findall(rf"^\S*{re.escape(file)} +{number} +0x(\w+)",
                          run("readelf", "-W", "--debug-dump=decodedline", self.path).stdout, re.M)
        return Site(self, min(int(address, 16) for address in rows))

    def xml(self):
        symbols = [element("ps:symbol", start=f"{start:x}", length=f"{length:x}", name=name)
                   for name, (start, length) in self.symbols.items() if self.kind != "file"]
        return element("ps:image", symbols, path=self.path, kind=self.kind, buildid=self.build_id,
                       bytes=self.size, modified=self.modified)


class Document:
    """One hwpcreport. With counts, a dictionary, it is a counting one.

    remarks are texts, or (text, unsampled seconds). usage has ps:usage's attributes. The CPU time
    is by default the amount of the first event if that is a clock, else the wall time.
    """

    def __init__(self, event=CLOCK, *, job="job-1", rank=None, ranks=None, sampled_ranks=None,
                 host="node1", pid=None, thread=0, arguments=("./solver",), executable=None,
                 annotation=None, start=1772529340, wall=2.0, user=None, system=0.0,
                 target="command", ending="exited", status=0, remarks=(), usage=None,
                 counts=None, multiplexed=False, brand="Example CPU", mhz=2000, cpus=8,
                 vector_bits=None):
        vars(self).update({name: value for name, value in locals().items() if name != "self"})
        self.pid = 4711 + (rank or 0) if pid is None else pid
        self.tasks, self.images, self.sites, self.calls = {}, {}, {}, {}
        self.samples = {}

    def task(self, thread=0, pid=None, **attributes):
        """Declares a thread, with any of ps:task's attributes: name, program, cpu, affinity."""
        pid = self.pid if pid is None else pid
        program = Path(self.arguments[0]).name
        task = self.tasks.setdefault((pid, thread), dict(
            process=pid, tid=pid + thread, number=thread, name=program, program=program))
        task.update(attributes)
        return list(self.tasks).index((pid, thread))

    def call_node(self, stack):
        node = None
        for site in stack:
            if isinstance(site, Site):
                self.images.setdefault(site.image, len(self.images))
            index = self.sites.setdefault(site, len(self.sites))
            node = self.calls.setdefault((node, index), len(self.calls))
        return node

    def add(self, site, count=1, *, event=None, thread=0, pid=None, stack=(), state=None,
            syscall=None, **waits):
        """stack has the callers' sites, outermost first; a cut one starts with "copy" or such.
        waits has any of the attributes ps_file, ps_lock and ps_holding, and their images."""
        self.images.setdefault(site.image, len(self.images))
        by_image = self.samples.setdefault(event or self.event, {})
        by_task = by_image.setdefault(site.image, {})
        rows = by_task.setdefault((self.task(thread, pid), state, syscall, *waits.items()),
                                  Counter())
        rows[site.address, self.call_node(stack)] += count
        return self

    def total(self, event):
        return sum(sum(rows.values()) for by_task in self.samples.get(event, {}).values()
                   for rows in by_task.values())

    def machine_xml(self):
        caches = [element("cache", [element("size", size, units="KB"),
                                    element("linesize", 64, units="B"),
                                    element("associativity", 8, type="set")],
                          type=kind, level=level)
                  for kind, level, size in [("data", 1, 32), ("unified", 2, 1024)]]
        return element("machineinfo", [
            element("cpucount", self.cpus),
            element("cpuinfo", [element("vendor", "Example"), element("brand", self.brand),
                                element("revision", 1),
                                element("clockspeed", self.mhz, units="MHz"),
                                element("cacheinfo", [element("levels", 2), *caches])]),
            element("memoryinfo", "16000.00", units="MB"), element("syspagesize", 4, units="KB"),
            element("ps:topology", vectorbits=self.vector_bits) if self.vector_bits else ""])

    def run_xml(self):
        remarks = [(remark, None) if isinstance(remark, str) else remark for remark in self.remarks]
        return element(
            "ps:run",
            [element("ps:arg", value=word) for word in self.arguments]
            + ([element("ps:usage", **self.usage)] if self.usage else [])
            + [element("ps:remark", text=text, unsampled=seconds) for text, seconds in remarks],
            job=self.job, rank=self.rank, ranks=self.ranks, sampledranks=self.sampled_ranks,
            executable=self.executable, start=self.start, target=self.target, ending=self.ending,
            status=self.status if self.ending in ("exited", "signaled") else None)

    def header_xml(self):
        event = next(iter(self.samples), self.event)
        user = self.user
        if user is None:
            sampled = self.counts is None and event.unit == "cpu-ns"
            user = self.total(event) * event.period / 1e9 if sampled else self.wall
        return [element("date", "Tue Mar  3 09:15:42 2026"), element("hostname", self.host),
                element("pid", self.pid), element("thread", self.thread),
                element("username", "user"), element("command", Path(self.arguments[0]).name),
                element("annotation", self.annotation) if self.annotation else "",
                element("wallclock", round(self.wall * self.mhz * 1e6), units="ticks"),
                element("cputime", [element("usertime", f"{user:.6f}"),
                                    element("systemtime", f"{self.system:.6f}")], units="seconds"),
                self.machine_xml(), self.run_xml(),
                element("ps:tasks", [element("ps:task", **task) for task in self.tasks.values()])]

    def stacks_xml(self):
        sites = [element("ps:site", image=self.images[site.image], pc=f"{site.address:x}")
                 if isinstance(site, Site) else element("ps:site", cut=site) for site in self.sites]
        calls = [element("ps:calls", site, from_=parent) for parent, site in self.calls]
        return element("ps:stacks", sites + calls) if calls else ""

    def module_xml(self, image, by_task):
        return element("module", [
            element("samples", [element("sample", count, pc=f"{address:x}", ps_caller=caller)
                                for (address, caller), count in rows.items()],
                    ps_task=task, ps_state=state, ps_syscall=syscall, **dict(waits))
            for (task, state, syscall, *waits), rows in by_task.items()
        ], file=image.path, offset=0, ps_image=self.images[image])

    def event_xml(self, event):
        info = element("profileinfo", [
            element("profileevent", domain=event.domain, type=event_type(event.name),
                    name=event.name, derived="no", ps_description=event.description,
                    ps_unit=event.unit, ps_skid=event.skid, ps_lost=event.lost,
                    ps_interrupts=event.interrupts),
            element("threshold", event.period), element("totalsamples", self.total(event))])
        modules = [self.module_xml(*item) for item in self.samples.get(event, {}).items()]
        return element("hwpcprofiledata", [info, *modules], class_=event.class_name, version="1.0")

    def counts_xml(self):
        counts = {name: count if isinstance(count, Count) else Count(count)
                  for name, count in self.counts.items()}
        return element("hwpceventdata", [
            element("hwpcevent", count.value, type=event_type(name), name=name, derived="no",
                    ps_description=count.description, ps_share=count.share)
            for name, count in counts.items()
        ], class_="PAPI", version="7.0.0.0", domain="user",
            multiplexed="yes" if self.multiplexed else "no")

    def xml(self):
        if self.counts is None:
            body = [element("ps:images", [image.xml() for image in self.images]), self.stacks_xml(),
                    *map(self.event_xml, self.samples or [self.event])]
        else:
            body = [self.counts_xml()]
        return '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE hwpcreport>\n' + element(
            "hwpcreport", self.header_xml() + body, **{"xmlns:ps": "urn:psprof"}, version="1.0",
            generator="psrun 0.1.0", mode="profile" if self.counts is None else "count",
            ps_format=1)

    def write(self, path):
        """Gzips if path ends in .gz, makes its folder, and gives it as a Path."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = self.xml().encode()
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
        return path


def event_type(name):
    return "preset" if name.startswith("PAPI_") else "native"


def flat(path, samples, event=CLOCK, **settings):
    """Writes a document with so many samples in each named function of the module [solver]."""
    image = Image.named("[solver]", *samples)
    document = Document(event, **settings)
    for name, count in samples.items():
        document.add(image.at(name), count)
    return document.write(path)
