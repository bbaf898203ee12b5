"""Dependencies point one way, and a name means one thing."""
import re
from collections import defaultdict

from harness import BUILD, ROOT, run

PRODUCT = ["include", "lib", "psinv", "psprocess", "psrun"]
# The folders whose headers each may include, beside its own and those in include/.
ALLOWED = {
    "psprocess/pack": ["psprocess/symbols/symbol_error.h"],
    "psprocess/read": ["psprocess/pack"], "psprocess/code": [], "psprocess/query": [],
    "psprocess/symbols": ["psprocess/code"],
    "psprocess/transform": ["psprocess/code", "psprocess/symbols", "psprocess/query"],
    "psprocess/view": ["psprocess/code", "psprocess/symbols", "psprocess/query"],
    "psprocess/format": ["psprocess/view", "psprocess/pack", "psprocess/symbols/function_name.h"],
    "psrun/stream": [], "psrun/proc": ["psrun/stream"], "psrun/agent": ["psrun/stream"],
    "psrun/source": ["psrun/stream", "psrun/proc", "psrun/agent"],
    "psrun/space": ["psrun/stream", "psrun/proc"],
    "psrun/unwind": ["psrun/stream", "psrun/space"],
    "psrun/record": ["psrun/stream", "psrun/proc", "psrun/space", "psrun/unwind"],
    "psrun": ["lib/pshwpc"], "psprocess": [], "psinv": [], "lib": [], "include": [],
}
GUEST_LIBRARIES = r"(libxml|elfutils|bfd|hwloc|zlib|libelf|gelf)\b"


def matches(folders, pattern):
    for folder in folders:
        for source in sorted((ROOT / folder).rglob("*.[ch]")):
            for found in re.findall(pattern, source.read_text(), re.M):
                yield str(source.relative_to(ROOT)), found


def test_parts_know_only_those_below_them():
    assert [(source, header) for folder, others in ALLOWED.items()
            for source, header in matches([folder], '^#include "(.*/.*)"')
            if not header.startswith(("psprof/", f"{folder}/", *others))] == []


def test_code_in_the_users_process_uses_no_other_library():
    assert list(matches(["psrun/agent", "lib/pshwpc"], f"^#include <{GUEST_LIBRARIES}")) == []


def in_cycles(uses):
    """What is left once every file that uses none of the rest, or is used by none, has gone."""
    while True:
        kept = {name for name in uses if uses[name] & uses.keys()} & set().union(*uses.values())
        if kept == uses.keys():
            return uses
        uses = {name: uses[name] & kept for name in kept}


def calls_between(objects):
    """A table's row may point to any file, so only functions count."""
    defined, wanted = {}, defaultdict(set)
    for line in run("nm", "-gAP", *objects).stdout.splitlines():
        name, symbol, kind = line.replace(f"{BUILD}/", "").split()[:3]
        if kind == "T":
            defined[symbol] = name
        elif kind == "U":
            wanted[name].add(symbol)
    return {name: {defined[symbol] for symbol in symbols & defined.keys()}
            for name, symbols in wanted.items()}


def test_no_files_call_each_other():
    assert in_cycles({"a": {"b"}, "b": {"c"}, "c": {"b", "d"}}) == {"b": {"c"}, "c": {"b"}}
    sources = {name for name, _ in matches(PRODUCT, r"\A.") if name.endswith(".c")}
    programs = [["obj/lib", f"obj/{command}"] for command in ("psrun", "psprocess", "psinv")]
    for folders in [*programs, ["guest/psrun"], ["guest/lib"]]:
        objects = [path for folder in folders for path in (BUILD / folder).rglob("*.o")
                   if "/".join(path.relative_to(BUILD).with_suffix(".c").parts[1:]) in sources]
        calls = calls_between(objects)
        assert calls
        assert in_cycles(calls) == {}


def test_the_pages_modules_do_not_import_each_other():
    imports = {path.name: set(re.findall(r"from '\./(.*)';", path.read_text()))
               for path in (ROOT / "psprocess/format/html").glob("*.js")}
    assert imports["main.js"] and in_cycles(imports) == {}


def test_a_type_name_means_one_thing():
    places = defaultdict(set)
    for source, name in matches(PRODUCT, r"\b(?:struct|enum|union) (\w+) \{"):
        places[name].add(source)
    for source, name in matches(PRODUCT, r"^typedef (?:[A-Z]+\(.*?\)|[\w ]+) \*?(\w+)[(;]"):
        places[name].add(source)
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_every_diagnostic_is_one_row_of_the_table_and_is_used():
    table = "include/psprof/diagnostics/"
    rows = [row for _, row in matches(["include"], r'^#define (DIAG_\w+) "([a-z-]+)",')]
    assert len({code for _, code in rows}) == len(rows)
    assert {name for source, name in matches(PRODUCT, r"\bDIAG_[A-Z_]{2,}")
            if not source.startswith(table)} == {name for name, _ in rows}
    assert list(matches(PRODUCT, r'\b(?:\w*diagnose|diagnostic_make)\([^;()]*?,\s*"')) == []
