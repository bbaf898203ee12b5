"""Which variants of a test the sanitized run can do without.

A variant is a case, in a class, as a user. The plain run takes every combination. The sanitized
run takes enough of them to have each case, each class and each user of every test at least once.
"""
from collections import Counter, defaultdict, namedtuple

from harness import CLASSES

Variant = namedtuple("Variant", "case class_name unprivileged")


def variant_of(item):
    """class_name is None if no parameter of the test is a class."""
    case = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    classes = [name for name, value in case.items() if value in CLASSES]
    class_name = case.pop(classes[0]) if classes else None
    unprivileged = bool(case.pop("unprivileged", False))
    return Variant(repr(case), class_name, unprivileged)


def covering(variants):
    """Some of the variants, which have all the values that they have, and each about as often."""
    chosen, uses = set(), Counter()

    def merit(variant):
        counts = [uses[value] for value in enumerate(variant)]
        return counts.count(0), -sum(counts)

    while variants and merit(best := max(variants, key=merit))[0]:
        chosen.add(best)
        uses.update(enumerate(best))
    return chosen


def repeats(items, can_run):
    """The items to leave out. Those that cannot run stay, to say why, and stand for no other."""
    tests = defaultdict(dict)
    for item in items:
        if can_run(variant := variant_of(item)):
            tests[item.function][item] = variant
    left_out = set()
    for variants in tests.values():
        chosen = covering(list(variants.values()))
        left_out.update(item for item, variant in variants.items() if variant not in chosen)
    return left_out
