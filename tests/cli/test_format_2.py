"""Format 2: saved documents, which every later release must open whole, and its extensions.

The saved ones are real runs with the paths, names and build IDs changed, and packs of made-up runs.
"""
import re
from pathlib import Path

import pytest

from documents import Document, Event, Image
from examples import as_json
from harness import DATA, report, run, validate

SAVED = DATA / "format-2"


def test_the_saved_documents_open():
    validate(*SAVED.glob("*.xml"))
    wall = report(SAVED / "wall.xml")
    wall.assert_adds_up()
    assert wall.table("System Call")["clock_nanosleep"] == 37
    assert "Class itimer samples on the kernel's tick" in wall.notes
    assert "were left out: cycles." in report(SAVED / "count.xml").notes


def test_the_saved_packs_open():
    code = report("--source", "relax", "--disasm", "relax", SAVED / "pack.xml")
    assert re.search(r"105 +75.00% +3 +return \(left \+ right\) / 2;", code.text)
    assert "-> smooth (inlined)" in code.text and "mulsd  %xmm1,%xmm0" in code.text
    validate(SAVED / "pooled-pack.xml.gz")
    pooled = as_json("--by", "rank", "--waits", SAVED / "pooled-pack.xml.gz")
    assert pooled["findings"][0]["selector"] == "rank=177" and len(pooled["timeline"]["phases"]) > 1
    assert pooled["overview"]["efficiency"]["parallel"] == pytest.approx(0.47, abs=0.005)
    assert len(pooled["balances"][0]["groups"]) == 300 and pooled["balances"][0]["functions"]


def test_a_diagnostic_has_its_code_and_its_arguments():
    run("psrun", "--class", "itimer", "-o", "a.xml", "sh", "-c", "sleep 1 >&- 2>&- & sleep 0.3")
    assert re.search(r'ps:code="background">\s*<ps:detail value="sleep"/>',
                     Path("a.xml").read_text())
    assert 'ps:code="background"' in run("psprocess", "-x", "a.xml").stdout


def allocations(version=2):
    code = Image.named("[solver]", "big", "small")
    document = Document(Event("allocated", 1000, "bytes"))
    text = document.add(code.at("big"), 1).add(code.at("small"), 3).xml()
    return text.replace('ps:format="1"', f'ps:format="{version}"')


def saved(text):
    Path("in.xml").write_text(text)
    return "in.xml"


def test_an_amount_of_its_own_outweighs_the_period_and_survives_mapping():
    path = saved(allocations().replace('pc="1000"', f'pc="1000" ps:amount="{1 << 40}"'))
    run("psprocess", "-x", "-o", "mapped.xml", path)
    for document in (path, "mapped.xml"):
        data = as_json(document)
        assert data["events"][0]["unit"] == "bytes"
        assert [(row["label"], row["samples"], row["amount"])
                for row in data["summaries"]["function"]] == [
            ("big", [1], [1 << 40]), ("small", [3], [3000])]
    assert re.search(r"^ *Bytes +Self %", run("psprocess", "--units", "amount", path).stdout, re.M)


EXTENSIONS = [
    ("<ps:tasks>", '<ps:later a="1"><sample pc="1">5</sample>text<ps:task/></ps:later><ps:tasks>'),
    ('<sample pc="1000"', '<x:note xmlns:x="urn:other"/><sample pc="1000"'),
    ('<sample pc="1000"', '<sample ps:later="yes" pc="1000"'),
    ("<hwpcreport ", '<hwpcreport ps:later="yes" '),
]


@pytest.mark.parametrize("old, new", EXTENSIONS)
def test_unknown_extensions_are_skipped_from_format_2_on(old, new):
    assert old in allocations()
    plain = run("psprocess", saved(allocations())).stdout
    assert run("psprocess", saved(allocations().replace(old, new))).stdout == plain
    run("psprocess", saved(allocations(1).replace(old, new)), status=1)


@pytest.mark.parametrize("new", ['<sample later="yes" pc="1000"', '<later/><sample pc="1000"',
                                 '<sample ps:caller="x" pc="1000"'])
def test_a_mistake_is_no_extension(new):
    text = allocations().replace('<sample pc="1000"', new)
    assert "line " in run("psprocess", saved(text), status=1).stderr
