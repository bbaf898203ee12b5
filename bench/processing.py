"""Naming many addresses, and merging many documents."""
import glob
import os
import random
import re
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

import jobs
from measure import Unavailable, family_mb, interleave, number, peak, ratios, run, spread, table

SCHEMA = str(Path(__file__).resolve().parents[1] / "schemas" / "document.xsd")
BINARIES = {"python3.11d": "/usr/bin/python3.11d",
            "libc, with its debug file": "/usr/lib/*-linux-gnu/libc.so.6",
            "libLLVM": "/usr/lib/*-linux-gnu/libLLVM-*.so.1"}


def find(pattern: str) -> str:
    found = sorted(glob.glob(pattern))
    if not found:
        raise Unavailable(f"there is no {pattern}")
    return found[0]


def code_addresses(binary: str, count: int) -> list[int]:
    """Distinct addresses from all over the binary's code."""
    [(start, size)] = re.findall(r" \.text +PROGBITS +(\w+) \w+ (\w+)",
                                 run(["readelf", "-WS", binary]).output)
    return random.Random(1).sample(range(int(start, 16), int(start, 16) + int(size, 16)), count)


def template(binary: str) -> str:
    """A real document, with its module made binary and with @marks@ for what varies."""
    run(["psrun", "--class", "itimer", "-o", "template.xml", "true"])
    build_id = re.findall(r"Build ID: (\w+)", run(["readelf", "-n", binary]).output)[0]
    text = Path("template.xml").read_text()
    for pattern, replacement in [
        (r"<ps:images.*?(?=<hwpcprofiledata)", ""),
        (r"(?=<hwpcprofiledata)",
         f'<ps:images><ps:image path="{binary}" kind="file" buildid="{build_id}"/></ps:images>\n'),
        (r"<ps:run ", '<ps:run rank="@rank@" ranks="@ranks@" '),
        (r'interrupts="\d+"', 'interrupts="@total@"'),
        (r"<totalsamples>.*(?=</hwpcprofiledata>)",
         f'<totalsamples>@total@</totalsamples></profileinfo>\n<module file="{binary}" offset="0" '
         'ps:image="0"><samples ps:task="0">\n@samples@</samples></module>\n'),
    ]:
        text = re.sub(pattern, replacement, text, count=1, flags=re.S)
    return text


def fill(text: str, addresses: Sequence[int], rank: int = 0, ranks: int = 1) -> str:
    samples = "".join(f'\t\t\t\t<sample pc="{address:x}">1</sample>\n'
                      for address in sorted(addresses))
    for mark, value in dict(rank=rank, ranks=ranks, total=len(addresses), samples=samples).items():
        text = text.replace(f"@{mark}@", str(value))
    return text


def seconds(command: list[str], samples: int) -> float:
    result = run(command)
    if number(r"^Samples +: (\d+)", result.output) != samples:
        raise Unavailable("the report lacks some of the samples")
    return result.seconds


def name_addresses(title: str, binary: str, rounds: int) -> list[str]:
    addresses = code_addresses(binary, 20000)
    Path("addresses.xml").write_text(fill(template(binary), addresses))
    Path("addresses.txt").write_text("".join(f"{address:#x}\n" for address in sorted(addresses)))
    ours = ["psprocess", "--inline", "addresses.xml"]
    theirs = ["llvm-symbolizer", f"--obj={binary}"]
    if run(theirs, "addresses.txt").output.count("\n\n") != len(addresses):
        raise Unavailable("llvm-symbolizer did not answer for every address")
    results: dict[str, list[float]] = interleave(rounds, {
        "our time": partial(seconds, ours, len(addresses)),
        "their time": lambda: run(theirs, "addresses.txt").seconds,
        "our memory": partial(peak, ours, family_mb),
        "their memory": partial(peak, theirs, family_mb, "addresses.txt")})
    return [title, spread(results["our time"]), spread(results["their time"]),
            spread(ratios(results["our time"], results["their time"])),
            f"{max(results['our memory']):.0f}", f"{max(results['their memory']):.0f}"]


def symbols(rounds: int) -> None:
    table("Naming 20,000 distinct addresses, with inlined calls",
          ["binary", "psprocess, s", "llvm-symbolizer, s", "ratio", "psprocess, MB",
           "llvm-symbolizer, MB"],
          [name_addresses(title, find(pattern), rounds) for title, pattern in BINARIES.items()])


def write_job(folder: Path, binary: str, ranks: int) -> None:
    """Each rank has 2,000 of the job's 20,000 addresses."""
    text, addresses, generator = template(binary), code_addresses(binary, 20000), random.Random(2)
    folder.mkdir()
    for rank in range(ranks):
        (folder / f"{rank}.xml").write_text(
            fill(text, generator.sample(addresses, 2000), rank, ranks))


def merging(rounds: int) -> None:
    binary = find(BINARIES["python3.11d"])
    write_job(Path("large"), binary, 4096)
    write_job(Path("small"), binary, 410)
    xmllint = ["xmllint", "--sax", "--noout", "--schema", SCHEMA, *glob.glob("large/*.xml")]
    results: dict[str, list[float]] = interleave(min(rounds, 3), {
        "large": partial(seconds, ["psprocess", "large"], 4096 * 2000),
        "small": partial(seconds, ["psprocess", "small"], 410 * 2000),
        "xmllint": lambda: run(xmllint).seconds})
    table("Merging 4,096 documents of 2,000 addresses each",
          ["psprocess, s", "xmllint, s", "ratio", "psprocess, MB", "times the time of 410"],
          [[spread(results["large"]), spread(results["xmllint"]),
            spread(ratios(results["large"], results["xmllint"])),
            f"{peak(['psprocess', 'large'], family_mb):.0f}",
            f"{median(ratios(results['large'], results['small'])):.1f}"]])
    shutil.rmtree("large")


def parsing(rounds: int) -> None:
    """Both run on one core. psprocess's time is the whole command, with naming and the report."""
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    rows = []
    for ranks in (1000, 10000):
        jobs.write_job(Path("job"), ranks)
        ours, theirs = [*pinned, "psprocess", "job"], [*pinned, "sax", *glob.glob("job/*.xml")]
        if number(r"(\d+)", run(theirs).output) < ranks * jobs.ELEMENTS:
            raise Unavailable("the SAX pass missed some elements")
        results = interleave(min(rounds, 3), {"ours": partial(run, ours),
                                              "theirs": partial(run, theirs)})
        if len(results) < 2:
            raise Unavailable("a command failed")
        our_seconds, their_seconds = ([result.cpu_seconds for result in results[name]]
                                      for name in ("ours", "theirs"))
        rows.append([f"{ranks:,}", spread(our_seconds), spread(their_seconds),
                     spread(ratios(our_seconds, their_seconds))])
        shutil.rmtree("job")
    table("Merging a job on one core, beside an empty pass of libxml2's SAX parser",
          ["ranks", "psprocess, CPU s", "SAX pass, CPU s", "ratio"], rows)


def write_modules(path: str, library: str, count: int) -> None:
    """One sample in each of many modules, which are copies of the library."""
    [address] = code_addresses(library, 1)
    text = fill(template(library), [address])
    [image] = re.findall(r"<ps:image .*?/>", text)
    [module] = re.findall(r"<module .*</module>", text, re.S)
    copies = [str(Path(f"modules/{i}.so").resolve()) for i in range(count)]
    text = text.replace(image, "".join(image.replace(library, copy) for copy in copies))
    text = text.replace(module, "".join(
        module.replace(library, copy).replace('ps:image="0"', f'ps:image="{i}"')
        for i, copy in enumerate(copies)))
    text = text.replace("<totalsamples>1<", f"<totalsamples>{count}<")
    Path(path).write_text(text)


def modules(rounds: int) -> None:
    count, library = 4000, str(Path("plugin.so").resolve())
    Path("plugin.c").write_text("int plugin(int x) { return x * x; }\n")
    run(["cc", "-g", "-shared", "-fPIC", "-Wl,--build-id", "-o", library, "plugin.c"])
    write_modules("modules.xml", library, count)
    trial = partial(seconds, ["psprocess", "modules.xml"], count)
    missing = spread(trial() for _ in range(rounds))
    Path("modules").mkdir()
    for i in range(count):
        shutil.copy(library, f"modules/{i}.so")
    table(f"A report of {count:,} modules", ["their files are missing, s", "they are there, s"],
          [[missing, spread(trial() for _ in range(rounds))]])
    shutil.rmtree("modules")
