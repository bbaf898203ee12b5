"""Builds documents with timelines.

    document = TimedDocument(rank=0, ranks=2)
    document.at(0.25, code.at("relax"), stack=[code.at("main")])    # one sample, at 0.25 s
    document.during(1.0, 2.0, code.at("solve"), thread=1)           # one each millisecond
    document.at(2.0, code.at("poll"), 500, span=0.5, state="blocked", event=WALL)
    document.used(0, 1.0, resident_kb=2048, written_bytes=4096)

With a stride, each timed sample stands for that many, and the totals are what they add up to.
"""
import re
import string
from collections import namedtuple
from pathlib import Path

from documents import Document, element

DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
TICKS = 10_000
USAGE = ("resident_kb", "cpu_ms", "read_bytes", "written_bytes", "reads", "writes")
Moment = namedtuple("Moment", "seconds element samples span")
Span = namedtuple("Span", ("pid", "start", "end") + USAGE)
Timeline = namedtuple("Timeline", "stride moments spans bytes")


def encode(*numbers):
    text = ""
    for number in numbers:
        while number >= 32:
            text, number = text + DIGITS[32 + number % 32], number // 32
        text += DIGITS[number]
    return text


def decode(text):
    return [sum(DIGITS.index(digit) % 32 << 5 * place for place, digit in enumerate(word))
            for word in re.findall(r"[g-z0-9+/]*[A-Za-f]", text)]


def timeline_of(path):
    """What a document's timeline holds, or None."""
    found = re.search(r'<ps:timeline stride="(\d+)"(/>|.*</ps:timeline>)', Path(path).read_text(),
                      re.S)
    if not found:
        return None
    stride, moments, spans, ticks = int(found[1]), [], [], 0
    numbers = iter(decode("".join(re.findall(r"<ps:moments>(.*?)<", found[0]))))
    for first in numbers:
        ticks, number = ticks + first // 2, next(numbers)
        samples, span = (next(numbers), next(numbers)) if first % 2 else (stride, 0)
        moments.append(Moment(ticks / TICKS, number, samples, span / TICKS))
    for pid, text in re.findall(r'<ps:series process="(\d+)">(.*?)<', found[0]):
        end = 0
        for gap, length, *values in zip(*[iter(decode(text))] * 8):
            end += gap + length
            spans.append(Span(int(pid), (end - length) / TICKS, end / TICKS, *values))
    return Timeline(stride, moments, spans, len(found[0]))


class TimedDocument(Document):
    """Its wall time is by default that of its last sample's end."""

    def __init__(self, *arguments, stride=1, wall=0.0, **settings):
        super().__init__(*arguments, wall=wall, **settings)
        self.stride, self.moments, self.spans = stride, [], {}

    def at(self, seconds, site, count=None, *, span=0.0, event=None, thread=0, pid=None, stack=(),
           state=None, syscall=None, **waits):
        count = count or self.stride
        self.add(site, count, event=event, thread=thread, pid=pid, stack=stack, state=state,
                 syscall=syscall, **waits)
        key = (event or self.event, site.image,
               (self.task(thread, pid), state, syscall, *waits.items()),
               (site.address, self.call_node(stack)))
        self.moments.append((round(seconds * TICKS), key, count, round(span * TICKS)))
        self.wall = max(self.wall, seconds + (span or 0.001))
        return self

    def during(self, start, end, *sites, **settings):
        """The sites take turns, one a millisecond times the stride."""
        for turn, ms in enumerate(range(round(start * 1000), round(end * 1000), self.stride)):
            self.at(ms / 1000, sites[turn % len(sites)], **settings)
        return self

    def used(self, start, end, pid=None, **values):
        """Appends a span to a process's series. values has any of USAGE."""
        self.spans.setdefault(self.pid if pid is None else pid, []).append(
            (round(start * TICKS), round(end * TICKS), [values.get(kind, 0) for kind in USAGE]))
        return self

    def timeline_xml(self):
        numbers = {key: number for number, key in enumerate(
            (event, image, labels, row) for event, by_image in self.samples.items()
            for image, by_task in by_image.items() for labels, rows in by_task.items()
            for row in rows)}
        words, before = [], 0
        for ticks, key, count, span in sorted(self.moments, key=lambda moment: moment[0]):
            rest = (count, span) if span or count != self.stride else ()
            words.append(encode(2 * (ticks - before) + bool(rest), numbers[key], *rest))
            before = ticks
        parts = [element("ps:moments", "".join(words[first:first + 4096]))
                 for first in range(0, len(words), 4096)]
        for pid, spans in self.spans.items():
            ends = [0] + [end for _, end, _ in spans]
            parts.append(element("ps:series", "".join(
                encode(start - earlier, end - start, *values)
                for earlier, (start, end, values) in zip(ends, spans)), process=pid))
        return element("ps:timeline", parts, stride=self.stride)

    def xml(self):
        return super().xml().replace('ps:format="1"', 'ps:format="2"').replace(
            "</hwpcreport>", self.timeline_xml() + "</hwpcreport>")
