"""Documents and configurations as users have them: re-saved, typed by hand, damaged or huge."""
import codecs
import gzip
import os
import re
import resource
import select
import socket
from pathlib import Path

import pytest

from documents import Document, Event, Image, flat
from harness import DATA, SANITIZED, report, run, validate

CONFIG = """<?xml version="1.0" encoding="UTF-8"?>
<ps_hwpc_profile class="itimer" generator="Zoë">
  <ps_hwpc_event type="native" name="ITIMER_PROF" threshold="20000"/>
</ps_hwpc_profile>
"""
MB = 1 << 20


def document():
    code = Image.named("[solver]", "main", "größe", "a<b>&c")
    result = Document(annotation="café & more", arguments=("./solver", " two words "))
    result.add(code.at("größe"), 70, stack=[code.at("main")])
    return result.add(code.at("a<b>&c", 4), 30, stack=[code.at("main")], thread=1).xml()


def with_doctype(text, doctype):
    declaration, rest = re.sub(r"<!DOCTYPE.*\n", "", text).split("\n", 1)
    return f"{declaration}\n<!DOCTYPE root {doctype}>\n{rest}"


def reorder_attributes(text):
    return re.sub(r'( [\w:]+="[^"]*")+',
                  lambda run: "".join(reversed(re.findall(r' [\w:]+="[^"]*"', run[0]))),
                  text.split("\n", 1)[1])


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte-order-mark": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "utf-16-big-endian": lambda text: codecs.BOM_UTF16_BE + text.replace("UTF-8", "UTF-16").encode(
        "utf-16-be"),
    "utf-16-still-labelled-utf-8": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "comments": lambda text: text.replace(">\n", "><!-- <no> -->\n").replace(">70<", ">7<!---->0<"),
    "reindented": lambda text: re.sub(r">([^<\n]+)</", r">\n\t  \1\n  </", text),
    "no-break-spaces": lambda text: re.sub(r"\n(?=  <|<sample)", "\n\xa0\xa0", text).replace(
        "Mar ", "Mar\xa0"),
    "one-line": lambda text: text.replace("\n", ""),
    "attributes-reordered": reorder_attributes,
    "spaces-around-values": lambda text: re.sub(
        r' (pc|ps:\w+|class|domain|mode|process|threshold)="([^"]*)"', r' \1=" \2 "', text),
    "another-prefix": lambda text: re.sub(r"([ </])ps:", r"\1p:", text).replace(":ps=", ":p="),
    "cdata": lambda text: text.replace(">70<", "><![CDATA[70]]><"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip-in-two-members": lambda text: gzip.compress(text[:99].encode()) + gzip.compress(
        text[99:].encode()),
    "blank-lines-first": lambda text: "\ufeff\n \r\n" + text,
    "missing-dtd": lambda text: with_doctype(text, 'SYSTEM "/nowhere/hwpcreport-0.3.dtd"'),
    "invalid-dtd": lambda text: with_doctype(text, "[<!ATTLIST a b (c|c) #IMPLIED>]"),
    "entities": lambda text: with_doctype(
        text.replace(">70<", ">&n;<").replace("20000", "20&k;"),
        '[<!ENTITY n "70"> <!ENTITY k "000">]'),
}


def save(content, path="in.xml"):
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def configured_period(content):
    run("psrun", "-c", save(content, "config.xml"), "-o", "out.xml", "true")
    return int(re.search(r"<threshold>(\d+)", Path("out.xml").read_text())[1])


def limit_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (256 * MB, 256 * MB))


def document_error(content):
    """psprocess's message, which must name the file and a line, and leave -o's file alone."""
    Path("kept.txt").write_text("kept")
    result = run("psprocess", "-o", "kept.txt", save(content), status=1, preexec_fn=limit_resources)
    assert re.fullmatch(r"psprocess: reading in\.xml: line \d+: .*\n", result.stderr)
    assert Path("kept.txt").read_text() == "kept"
    return result.stderr


def config_error(content):
    result = run("psrun", "-c", save(content), "touch", "ran", status=125,
                 preexec_fn=limit_resources)
    assert re.fullmatch(r"psrun: .*in\.xml: line \d+: .*\n", result.stderr)
    assert not Path("ran").exists()
    return result.stderr


@pytest.fixture(params=["document", "config"])
def kind(request):
    """A good file's text, and the function that gives the error for a bad one."""
    return (document(), document_error) if request.param == "document" else (CONFIG, config_error)


@pytest.mark.parametrize("form", FORMS)
def test_a_resaved_file_means_the_same(form):
    expected = report(save(document()))
    assert expected.functions == {"größe": 70, "a<b>&c": 30}
    assert report(save(FORMS[form](document()))).text == expected.text
    assert configured_period(FORMS[form](CONFIG)) == 20_000_000


@pytest.mark.parametrize("old, new", [
    ("ITIMER_PROF", "itimer_prof"), ("ITIMER_PROF", " ITIMER_PROF "), ('"itimer"', '" ITimer"'),
    ('"itimer"', '"profil" domain="USER"'), ("20000", "2e4"), ("20000", "20,000"),
    ('type="native"', ""), ('"20000"', "'20000'"),
    ("</ps", '<ps_hwpc_event name="itimer_prof" threshold="2E4"/></ps')])
def test_a_typed_configuration_gives_what_was_meant(old, new):
    assert configured_period(CONFIG.replace(old, new)) == 20_000_000


@pytest.mark.parametrize("old, new, line, cause", [
    ("ITIMER_PROF", "PAPI_L2_DMC", 3, "PAPI_L2_DCM"),
    ("ITIMER_PROF", " ", 3, "no name"),
    ("ITIMER_PROF", "E" * 200, 3, "limit of 127 bytes"),
    ('"itimer"', '"timer"', 2, "itimer"),
    ("20000", "0", 3, "1 or more"),
    ("20000", "-5", 3, "threshold"),
    ("20000", "1,5", 3, "threshold"),
    ("20000", "1e30", 3, "threshold"),
    ("threshold", "treshold", 3, "'treshold' is not allowed"),
    ('"20000"', "20000", 3, "straight quotes"),
    ('"20000"', "“20000”", 3, "straight quotes"),
    ('"/>', '">', 4, "mismatch"),
    ("</ps", '<ps_hwpc_event name="ITIMER_PROF" threshold="5"/></ps', 4, "on line 5"),
    ('">\n  <ps_hwpc_event', '" domain="user">\n<ps_hwpc_event domain="all"', 3, "only one"),
    ("</ps", "".join(f'<ps_hwpc_event name="E{i}"/>' for i in range(1024)) + "</ps", 4,
     "limit of 1024 events"),
], ids=lambda value: str(value)[:20])
def test_a_wrong_configuration_gets_its_line_and_cause(old, new, line, cause):
    message = config_error("\n\n" + CONFIG.replace(old, new))
    assert f"line {line + 2}: " in message and cause in message


def damaged_gzip(text):
    data = bytearray(gzip.compress(text.encode()))
    data[-6] ^= 1
    return bytes(data)


def in_root(text, content):
    head, tail = text.rsplit("</", 1)
    return f"{head}{content}</{tail}"


def in_generator(text, content):
    return text.replace('generator="', 'generator="' + content)


def laughs(text):
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    return with_doctype(in_generator(text, "&e12;"), f'[<!ENTITY e0 "ha">{entities}]')


FAULTS = {
    "empty": (lambda text: "", "the file is empty"),
    "blank": (lambda text: " \n\n", "the file is empty"),
    "text": (lambda text: "Samples: 400\n", "not XML"),
    "binary": (lambda text: Path("/bin/true").read_bytes(), "not XML"),
    "other-xml": (lambda text: "<html><body/></html>", "<html>, another kind of XML"),
    "cut": (lambda text: text[:len(text) // 2], "cut short"),
    "cut-gzip": (lambda text: gzip.compress(text.encode())[:-30], "cut short"),
    "damaged-gzip": (damaged_gzip, "damaged"),
    "twice": (lambda text: text + text, "one document in a file"),
    "undeclared-latin-1": (lambda text: text.encode("latin-1"), "save it as UTF-8"),
    "unknown-encoding": (lambda text: text.replace("UTF-8", "KLINGON"), "KLINGON"),
    "unknown-element": (lambda text: in_root(text, "<extra/>"), "'extra'"),
    "deep": (lambda text: in_root(text, "<a>" * 100_000), "'a'"),
    "long-value": (lambda text: in_generator(text, "x" * 2 * MB), "limit of 1 MB"),
    "long-text": (lambda text: in_root(text, "x" * 2 * MB), "limit of 1 MB"),
    "long-comment": (lambda text: in_root(text, f"<!--{'x' * 9 * MB}-->"), "limit of 8 MB"),
    "endless-space": (lambda text: gzip.compress(text[:-20].encode())
                      + gzip.compress(b" " * MB) * 4000, "limit"),
    "many-attributes": (lambda text: text.replace(
        " generator", "".join(f' a{i}=""' for i in range(300_000)) + " generator"), "64 attrib"),
    "many-namespaces": (lambda text: text.replace(
        " generator", "".join(f' xmlns:a{i}="u"' for i in range(300_000)) + " generator"),
        "64 attrib"),
    "no-break-space-in-tag": (lambda text: text.replace(" generator", "\xa0generator"),
                              "no-break space"),
    "long-doctype": (lambda text: with_doctype(
        text, f"[<!ATTLIST a b ({'|'.join(f'c{i}' for i in range(300_000))}) #IMPLIED>]"), "64 KB"),
    "nested-entities": (laughs, "entities expand"),
    "wide-entities": (lambda text: with_doctype(in_generator(text, "&e;" * 50_000),
                                                f'[<!ENTITY e "{"x" * 50_000}">]'),
                      "entities expand"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(kind, fault):
    text, error_for = kind
    damage, cause = FAULTS[fault]
    assert cause in error_for(damage(text))


def test_a_document_cut_anywhere_is_called_cut_short():
    data = document().encode()
    for size in range(45, len(data) - 2, 131):
        assert "cut short" in document_error(data[:size]), data[:size]


def test_a_file_past_the_size_limit_is_not_read():
    with open(save(document()), "ab") as sparse:
        sparse.truncate(5 << 30)
    assert "limit of 4 GB" in run("psprocess", "in.xml", status=1).stderr


def test_a_gzip_bomb_of_valid_elements_is_refused():
    head, tail = document().split("<sample ", 1)
    filler = gzip.compress(b'<sample pc="1">0</sample>'.ljust(4096) * 1024)
    assert "500 times" in document_error(gzip.compress(head.encode()) + filler * 900)


@pytest.mark.parametrize("old, new, cause", [
    (">70<", ">-70<", "'-70' is not a whole number"),
    (">70<", ">7.0<", "'7.0' is not a whole number"),
    (">70<", "><", "'' is not a whole number"),
    (">70<", f">{2**64}<", "2^64 - 1"),
    (">70<", ">70<b/><", "'b'"),
    (">100<", ">-100<", "not a whole number"),
    (">100<", f">{2**63}<", "times the period overflows"),
    ("<threshold>1000000", "<threshold>0", "1 or more"),
    ('<sample pc="1100"', '<sample pc="11g0"', "not a 64-bit address"),
    ('<sample pc="1100"', '<sample pc="1100" extra="1"', "'extra' is not allowed"),
    ('<sample pc="1100"', "<sample", "'pc' is required"),
    ('ps:caller="0">70', 'ps:caller="1">70', "call 1 does not exist"),
    ('ps:task="1"', 'ps:task="2"', "task 2 does not exist"),
    ('ps:image="0"', 'ps:image="1"', "image 1 does not exist"),
    ("<ps:calls>0", "<ps:calls>0 5", "site 5 does not exist"),
    ("<ps:calls>0", '<ps:calls from="0">0', "call 0 does not exist"),
    ("<ps:calls>0", "<ps:calls>0" + " 0" * 100_000, "limit of 100000 frames"),
    ('<ps:site image="0"', "<ps:site", "either image and pc, or cut"),
    ('domain="user"', 'domain="users"', "is not one of"),
    ('ps:format="1"', 'ps:format="3" new="yes"', "format version 3"),
], ids=lambda value: value[:20])
def test_a_wrong_value_gets_its_line_and_cause(old, new, cause):
    text = document()
    line = text[:text.index(old)].count("\n") + 1
    message = document_error(text.replace(old, new, 1))
    assert f"line {line}: " in message and cause in message
    assert run("psprocess", "--validate", "in.xml", status=1).stderr == message


@pytest.mark.parametrize("old, new, cause", [
    (">70<", ">71<", "add up to 101, but totalsamples is 100"),
    (">70<", ">69<", "add up to 99, but totalsamples is 100"),
    (">70<", f">{2**64 - 1}<", "sum of the samples overflows"),
    ('offset="0"', 'offset="2000"', "below its module's offset"),
    ('mode="profile"', 'mode="count"', "mode is count"),
])
def test_parts_that_disagree_are_refused(old, new, cause):
    assert cause in document_error(document().replace(old, new, 1))


def test_an_event_twice_in_one_report_is_refused():
    assert "holds cpu-clock twice" in document_error(
        re.sub(r"(?s)(<hwpcprofiledata.*</hwpcprofiledata>)", r"\1\1", document()))


def test_a_date_in_another_form_is_noted():
    assert "'3/3/26'" in report(save(re.sub("<date>[^<]*", "<date>3/3/26", document()))).notes


def test_amounts_that_overflow_only_together_are_refused():
    for name in "ab":
        flat(f"{name}.xml", {"f": 2**63}, Event("cycles", 1), job=name)
    assert report("a.xml").samples == 2**63
    assert re.search(r"b\.xml.*overflows", run("psprocess", "a.xml", "b.xml", status=1).stderr)


def test_nothing_that_a_file_names_is_fetched(kind):
    text, error_for = kind
    # Opening the FIFO would hang, and a request would wait on the socket.
    os.mkfifo("fifo")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for address in (Path("fifo").resolve(), f"http://127.0.0.1:{server.getsockname()[1]}/x"):
            hint = ' xmlns:i="http://www.w3.org/2001/XMLSchema-instance"' \
                   f' i:noNamespaceSchemaLocation="{address}" generator'
            parameter = f'<!ENTITY % p SYSTEM "{address}">%p;'
            for harmless in (with_doctype(text, f'SYSTEM "{address}"'),
                             with_doctype(text, f'SYSTEM "x" [{parameter}]'),
                             text.replace(" generator", hint)):
                if text is CONFIG:
                    assert configured_period(harmless) == 20_000_000
                else:
                    assert report(save(harmless)).samples == 100
            assert "nothing is fetched" in error_for(
                with_doctype(in_root(text, "&e;"), f'[<!ENTITY e SYSTEM "{address}">]'))
        assert not select.select([server], [], [], 0)[0]


@pytest.mark.parametrize("path", ["fifo", "/dev/zero", "/"])
def test_a_module_that_is_no_file_gets_a_note(path):
    os.mkfifo("fifo")
    image = Image(Path(path).resolve(), build_id="ab" * 20)
    result = report(Document().add(image.at(0x1000), 500).write("a.xml"))
    assert result.modules == {image.path: 500}
    assert re.search(rf"{re.escape(image.path)}\W", result.notes)


def test_any_bytes_in_a_name_survive():
    flat("a.xml", {"tab\there\udcff\x1b[0m": 5})
    assert report("a.xml").functions == {r"tab\x09here\xff\x1b[0m": 5}


def test_an_inventory_is_valid_but_is_no_report():
    inventory = run("psinv", "--format", "xml").stdout
    assert "psinv's inventory" in document_error(inventory)
    run("psprocess", "--validate", "in.xml")


def test_the_configuration_schema_takes_what_psrun_takes():
    validate(save(CONFIG), *DATA.glob("fuzz/config/good-*"), schema="configuration.xsd")
