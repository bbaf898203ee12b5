"""Runs of like elements take a shortcut past the validator, which must not change any verdict."""
import re
from pathlib import Path

import pytest

from documents import Document, Image
from harness import run

CODE = Image.named("[solver]", "main", "solve", "relax")
SITE = '<ps:site image="0" pc="1008"/>'
CALLS = '<ps:calls from="0">1</ps:calls>'
SAMPLE = '<sample pc="1200" ps:caller="1">0</sample>'
# A good element, and how it is changed. What the change does is a part of the message, if any.
CASES = [
    (SITE, '"0"', '"1"', "image 1 does not exist"),
    (SITE, '"0"', '"4294967296"', "not a whole number from 0 to 2^32 - 1"),
    (SITE, '"0"', '"a"', "not a whole number"),
    (SITE, '"1008"', '""', "not a 64-bit address"),
    (SITE, '"1008"', f'"{"f" * 17}"', "not a 64-bit address"),
    (SITE, '"1008"', '" 0x1008 "', None),
    (SITE, "pc=", "cut=", "is not one of"),
    (SITE, "pc=", "ps:task=", "is not allowed"),
    (SITE, "/>", ">text</ps:site>", "cannot hold text"),
    (SITE, "/>", f">{SITE}</ps:site>", "content type is empty"),
    (SITE, "/>", "> <ps:later>text</ps:later></ps:site>", None),
    (SITE, "<", "text<", "cannot hold text"),
    (CALLS, '"0"', '"99"', "call 99 does not exist"),
    (CALLS, ">1<", ">1 2<", "site 2 does not exist"),
    (CALLS, ">1<", f">1 {'9' * 30}<", "is not a whole number"),
    (CALLS, ">1<", ">1x 0<", "site '1x'"),
    (CALLS, ">1<", ">\n 01\t0 <", None),
    (CALLS, ">1<", f">{CALLS}<", "content type is a simple type"),
    (SAMPLE, '"1"', '"99"', "call 99 does not exist"),
    (SAMPLE, ">0<", "><", "the count ''"),
    (SAMPLE, ">0<", ">0 0<", "the count '0 0'"),
    (SAMPLE, ">0<", ">0<!-- -->0<", None),
    (SAMPLE, ">0<", ">1<!-- -->2<", "add up to 19"),
    (SAMPLE, ">0<", f">{SAMPLE}<", "not expected"),
]


def verdict(good, *elements):
    """The report of a document with the elements after its own of that kind, or the error."""
    document = Document().add(CODE.at("relax"), 7, stack=[CODE.at("main", 8), CODE.at("solve", 8)])
    text = document.xml().replace('ps:format="1"', 'ps:format="2"')
    end = text.index("\n", text.rindex(good.split()[0] + " "))
    Path("a.xml").write_text(text[:end] + "".join(elements) + text[end:])
    result = run("psprocess", "--format", "folded", "a.xml", status=None)
    return result.stderr if result.returncode else result.stdout


@pytest.mark.parametrize("good, old, new, message", CASES)
def test_an_element_fares_alike_in_a_run_and_alone(good, old, new, message):
    changed = good.replace(old, new, 1)
    # A namespace declaration keeps an element from the shortcut.
    alone = verdict(good, re.sub("(?= (image|from|pc)=)", ' xmlns:x="urn:x"', changed, count=1))
    assert verdict(good, changed) == alone
    assert message in alone if message else alone == "main;solve;relax 7\n"
