"""What later releases added to 0.1.0's output, or corrected in it. Each function takes a format's
old and new bytes, and gives the two things that must still be equal."""
import gzip
import json
import re
from collections import Counter

# How the notes begin that a report of 0.1.0's documents has gained.
ADDED_NOTES = (r"--fail-above \S+ could have seen|A run's (CPU|elapsed) time|A mapped profile has"
               r"|Python's interpreter is hot")


def without_causes_of_cuts(text):
    """Their words now depend on the class and the code."""
    return re.sub(rb"(outer callers are undercounted:) [^\n\"]*", rb"\1", text)


def reworded(old):
    """The note on an event without samples no longer guesses at the cause."""
    return re.sub(rb": no sampled thread reached the period of (\d+ in domain \w+)\. .*? -d all\.",
                  rb", at a period of \1. A lower period, with psrun -t, takes more.", old)


def without_remedies_for_names(output):
    """The remedies for missing symbols and lines now depend on whose code it is."""
    return re.sub(rb"(Install the (debug|distribution\S+ debug) package, |Building with -g gives |"
                  rb"Give the unstripped file, |Use an unstripped build; |"
                  rb"(install the module\S+ debug file|where the module is stripped), )"
                  rb".*?(debuginfod|package|DIR|\.size)\.", b"", output)


def inventory(old, new):
    """psinv's lines Instances and CPUs have moved from each cache and TLB to a block of their own,
    since they shifted the four fields that scripts for PerfSuite take."""
    moved = r"^ +(?:Instances|CPUs): .*\n"
    assert re.findall(moved, new, re.M) == re.findall(moved, old, re.M)
    return (re.sub(moved, "", old, flags=re.M),
            re.sub(r"Sharing Among CPUs -\n(.+\n)*\n", "", new))


def ending(old, new):
    """An exit status and the standard error. The gate now judges the CPU time too."""
    status, said = new
    said = re.sub(rb"psprocess: note: (%s).*\n" % ADDED_NOTES.encode(), b"", said)
    said, tripped = re.subn(rb"psprocess: \(total\): CPU time grew.*\n", b"", said)
    return [old[0], reworded(old[1])], [old[0] if tripped else status, said]


def text(old, new):
    """The balance is of useful work. Where all the work is useful, it says nothing of that.
    Tables of call sites, and of what lines and calls cost, were added."""
    new = re.sub(rb"^Smallest \w+ Change +: .*\n|\nCharged Time .*\n-{80}\n.*\n\n(.+\n)*", b"", new,
                 flags=re.M)
    new = re.sub(rb"^- (%s).*\n" % ADDED_NOTES.encode(), b"", new, flags=re.M)
    # Those may have been the only notes.
    new = re.sub(rb"\nNotes\n={80}\n\Z", b"", new)
    new = re.sub(rb"\n(Call Sites|Inclusive Lines|Calls) of [^\n]*\n-{80}\n"
                 rb"[^\n]+\n\n([^\n]+\n)*", b"", new)
    if not re.search(rb"^(Of|Helper Threads) +: ", new, re.M):
        return old, new
    labels = [re.findall(rb"^(\S.{28}): ", each, re.M) for each in (old, new)]
    assert [label for label in labels[1] if label in labels[0]] == labels[0]
    tables = (rb"\n(Balance|Function Balance|Work and Waiting)[^\n]*\n[-=]{80}\n"
              rb".*?(?=\n[^\n]+\n[-=]{80}\n)")
    return [re.sub(tables, b"", each, flags=re.S) for each in (old, new)]


def csv(old, new):
    return old, re.sub(rb'^"(load|caller-site|cpu-time)",.*\n', b"", new, flags=re.M)


def only_members_of(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_members_of(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_members_of, old, new))
    return new


def page_data(page):
    found = re.search(rb'id="report">\n(.*?)</script>', page, re.S)
    return found[1] if found else page


def data(old, new):
    """JSON, alone or in a page, whose scripts are not compared. Members were added, and the
    findings were corrected."""
    is_page = old.startswith(b"<")
    old, new = json.loads(page_data(old)), json.loads(page_data(new))
    for finding in new.get("findings", []):
        assert {"kind", "headline", "detail", "value", "function"} <= set(finding)
    old.pop("findings", None)
    new["notes"] = [note for note in new["notes"] if not re.match(ADDED_NOTES, note)]
    for section in new["sections"]:
        section["fields"] = [field for field in section["fields"]
                             if not field["label"].startswith("Smallest ")]
    # The verdicts of the page's frames are now those of the table's rows.
    old.pop("frame_changes", None)
    for before, after in zip(old.get("balances", []), new.get("balances", [])):
        if after["work"] != "all":
            del before["whole"], before["functions"]
    added = ["caller-site"] + ["activity", "call-site"] * is_page
    if "breakdowns" in new:
        new["breakdowns"] = [table for table in new["breakdowns"] if table["kind"] not in added]
    for before, after in zip(old.get("functions", []), new.get("functions", [])):
        # Some functions that had no source file now have theirs.
        if before["file"] is None:
            before.update(file=after["file"], line=after["line"])
    if is_page and "listings" in new:
        # Those of callers and of further events follow.
        del new["listings"][len(old["listings"]):]
    return old, only_members_of(old, new)


def varints(packed):
    value = shift = 0
    for place, byte in enumerate(packed):
        value |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            yield value, place + 1
            value = shift = 0


def fields(message):
    """Of a protocol buffer that has only integers and nested bytes."""
    rest = memoryview(message)
    while rest:
        numbers = varints(rest)
        (key, _), (value, end) = next(numbers), next(numbers)
        size = value if key & 7 else 0
        yield key >> 3, bytes(rest[end:end + size]) if key & 7 else value
        rest = rest[end + size:]


def with_strings(number, value, strings):
    """A comment, a mapping or a function, with texts in the place of their indexes."""
    if number == 13:
        return number, without_causes_of_cuts(reworded(strings[value]))
    if number not in (3, 5):
        return number, value
    texts = (5, 6) if number == 3 else (2, 3, 4)
    return number, [(key, strings[part] if key in texts else part) for key, part in fields(value)]


def without_activities(packed):
    profile = list(fields(gzip.decompress(packed)))
    strings = [value for number, value in profile if number == 6]
    samples = Counter()
    for sample in (list(fields(value)) for number, value in profile if number == 2):
        labels = [tuple(strings[index] for _, index in fields(label))
                  for number, label in sample if number == 3]
        key = (dict(sample)[1], *(label for label in labels if label[0] != b"activity"))
        for place, (value, _) in enumerate(varints(dict(sample)[2])):
            samples[key, place] += value
    return [with_strings(*field, strings) for field in profile if field[0] not in (2, 6)], samples


def pprof(old, new):
    """Each sample has one more tag, and there may be more notes, or other remedies in them."""
    def comparable(profile):
        fields, samples = without_activities(profile)
        return [(number, without_causes_of_cuts(without_remedies_for_names(reworded(value)))
                 if number == 13 else value) for number, value in fields
                if number != 13 or not re.match(ADDED_NOTES.encode(), value)], samples
    return comparable(old), comparable(new)


def callgrind(old, new):
    return old, re.sub(rb"desc: Note: (%s).*\n" % ADDED_NOTES.encode(), b"", new)


COMPARABLE = dict(text=text, csv=csv, json=data, html=data, pprof=pprof, callgrind=callgrind)
