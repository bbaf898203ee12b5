"""The stacks and activities in a document."""
import re
from collections import Counter, namedtuple

from harness import run
from recorded import PS, Recorded

# paths are the modules of the sample and of its callers, innermost first.
Stack = namedtuple("Stack", "samples paths cut state system_call")


def stacks_in(path):
    root = Recorded(path).root
    images = [image.get("path") for image in root.iter(f"{PS}image")]
    sites = list(root.iter(f"{PS}site"))
    nodes = []
    for chain in root.iter(f"{PS}calls"):
        parent = chain.get("from")
        for site in chain.text.split():
            nodes.append((parent, sites[int(site)]))
            parent = len(nodes) - 1

    def stack(module, group, sample):
        paths, cut, caller = [module.get("file")], None, sample.get(f"{PS}caller")
        while caller is not None:
            caller, site = nodes[int(caller)]
            cut = site.get("cut")
            paths += [] if cut else [images[int(site.get("image"))]]
        return Stack(int(sample.text), paths, cut, group.get(f"{PS}state", "running"),
                     group.get(f"{PS}syscall"))

    return [stack(module, group, sample)
            for module in root.iter("module") for group in module for sample in group]


def samples_by(field, path):
    """The samples for each value of one of a Stack's fields."""
    totals = Counter()
    for stack in stacks_in(path):
        totals[getattr(stack, field)] += stack.samples
    return totals


def folded(*arguments, **options):
    """Runs psrun -g, and gives the samples of each stack, as names from the outermost in."""
    run("psrun", "-g", "-o", "stacks.xml", *arguments, **options)
    stacks = Counter()
    for line in run("psprocess", "--format", "folded", "stacks.xml").stdout.splitlines():
        names, samples = line.rsplit(" ", 1)
        # A chance sample in a namesake, such as the loader's _start, marks a label with its module.
        names = re.sub(r"(?<=\w) \([^;]*\)(?=;|$)", "", names)
        stacks[tuple(names.split(";"))] += int(samples)
    return stacks


def through(stacks, *names):
    """The samples of the stacks that hold these names in this order."""
    def holds(stack):
        rest = iter(stack)
        return all(name in rest for name in names)
    return sum(samples for stack, samples in stacks.items() if holds(stack))


def assert_all_called_by(stacks, callers, function):
    assert through(stacks, *callers, function) == through(stacks, function) > 0, stacks
