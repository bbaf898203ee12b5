"""Reports on a job of very many ranks, from its documents and from its pack."""
import os
import shutil
from functools import partial
from pathlib import Path
from statistics import median

import jobs
from measure import MB, Result, Unavailable, interleave, ratios, run, spread, table

RANKS = 100_000
PACKED_RANKS = 4096
DOCUMENT_BYTES = 100_000  # a little more than a generated one has
REPORTS = {"text": [], "--overview": ["--overview"], "--by rank": ["--by", "rank"],
           "HTML": ["--format", "html"]}


def report(flags: list[str], operand: str, ranks: int) -> Result:
    result = run(["psprocess", *flags, operand])
    if f"{ranks} of {ranks}" not in result.output and f"{ranks} ranks" not in result.output:
        raise Unavailable("the report lacks some of the ranks")
    return result


def report_from_disk(flags: list[str], folder: str, ranks: int) -> Result:
    """The large job may not fit the page cache, so neither job is read from there."""
    for path in Path(folder).iterdir():
        with path.open("rb") as document:
            os.posix_fadvise(document.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return report(flags, folder, ranks)


def report_on_job(ranks: int, rounds: int) -> dict[str, list[Result]]:
    jobs.write_job(Path("job"), ranks)
    os.sync()
    results = interleave(rounds, {name: partial(report_from_disk, flags, "job", ranks)
                                  for name, flags in REPORTS.items()})
    shutil.rmtree("job")
    if len(results) < len(REPORTS):
        raise Unavailable("a report failed")
    return results


def scale(rounds: int) -> None:
    """The large job takes minutes, so it gets one round. A disk without room gets a smaller one."""
    large = min(RANKS, shutil.disk_usage(".").free // (2 * DOCUMENT_BYTES) // 10 * 10)
    results = {ranks: report_on_job(ranks, count)
               for ranks, count in ((large // 10, min(rounds, 3)), (large, 1))}
    seconds = {ranks: {name: [each.seconds for each in runs] for name, runs in by_name.items()}
               for ranks, by_name in results.items()}
    table("Reports on a large job" + f", which the disk holds to {large:,} ranks" * (large < RANKS),
          ["ranks", "report", "s", "times the text's", "times a tenth's", "MB", "temporary, MB",
           "output, MB"],
          [[f"{ranks:,}", name, spread(seconds[ranks][name], 1),
            spread(ratios(seconds[ranks][name], seconds[ranks]["text"])),
            f"{median(seconds[ranks][name]) / median(seconds[large // 10][name]):.1f}"
            * (ranks == large),
            f"{max(each.resident_mb for each in runs):.0f}",
            f"{max(0, runs[0].written_mb - len(runs[0].output) / MB):.0f}",
            f"{len(runs[0].output) / MB:.1f}"]
           for ranks, by_name in results.items() for name, runs in by_name.items()])


def packs(rounds: int) -> None:
    jobs.write_job(Path("job"), PACKED_RANKS)
    packing = run(["psprocess", "--pack", "-o", "job.xml.gz", "job"])
    rows = []
    for name, flags in REPORTS.items():
        results = interleave(min(rounds, 3), {
            operand: partial(report, flags, operand, PACKED_RANKS)
            for operand in ("job", "job.xml.gz")})
        documents, pack = ([each.seconds for each in runs] for runs in results.values())
        rows.append([name, spread(documents), spread(pack, 3), spread(ratios(documents, pack), 0)])
    size = sum(path.stat().st_size for path in Path("job").iterdir())
    table(f"{PACKED_RANKS:,} ranks: {size / MB:.0f} MB of documents, packed into "
          f"{Path('job.xml.gz').stat().st_size / MB:.1f} MB in {packing.seconds:.1f} s",
          ["report", "from the documents, s", "from the pack, s", "times as fast"], rows)
    shutil.rmtree("job")
