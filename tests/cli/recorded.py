"""Reading psrun's documents without psprocess, and watching a psrun that is still running."""
import time
from pathlib import Path
from xml.etree import ElementTree

from harness import HANG_SECONDS

PS = "{urn:psprof}"


class Recorded:
    """What a document says."""

    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        self.run = self.root.find(f"{PS}run").attrib
        self.pid = int(self.root.findtext("pid"))
        self.cpu_seconds = sum(float(time.text) for time in self.root.find("cputime"))
        self.tasks = [task.attrib for task in self.root.iter(f"{PS}task")]
        self.remarks = {remark.get("text"): float(remark.get("unsampled", 0))
                        for remark in self.root.iter(f"{PS}remark")}
        self.samples = sum(int(total.text) for total in self.root.iter("totalsamples"))
        self.periods = {info.find("profileevent").get("name"): int(info.findtext("threshold"))
                        for info in self.root.iter("profileinfo")}
        self.counts = {event.get("name"): int(event.text) for event in self.root.iter("hwpcevent")}

    def attribute(self, element, name):
        return next(self.root.iter(element)).get(name)

    def remark_on(self, words):
        """The unsampled seconds of the remark that holds words, or None if there is none."""
        return next((seconds for text, seconds in self.remarks.items() if words in text), None)

    def unsampled_work(self):
        """The seconds that the remarks give as missed, of the program's own time in user mode."""
        return sum(float(remark.get("unsampled", 0)) for remark in self.root.iter(f"{PS}remark")
                   if remark.get(f"{PS}code") not in ("kernel-time", "papi-start"))


def blamed(path="profile.xml"):
    """The seconds that each of a document's diagnostics accounts for, by code."""
    return {remark.get(f"{PS}code"): float(remark.get("unsampled", 0))
            for remark in Recorded(path).root.iter(f"{PS}remark")}


def files(pattern="*"):
    """The names in the current folder, hidden ones too."""
    return sorted(str(path) for path in Path().glob(pattern))


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def state_of(pid):
    """The kernel's letter for a process's state, with Z also for one that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def children_of(pid):
    def parent(stat):
        try:
            return int(stat.read_bytes().rpartition(b")")[2].split()[1])
        except (FileNotFoundError, ProcessLookupError):
            return None
    return [int(stat.parent.name) for stat in Path("/proc").glob("[0-9]*/stat")
            if parent(stat) == pid]


def paused(process):
    """Waits for steps.c to reach a pause, and gives its pid."""
    return int(process.stdout.readline())


def resume(process):
    process.stdin.write("\n")
    process.stdin.flush()
