"""Dependencies point one way."""
import re

from harness import ROOT

STAGES = ["read", "symbols", "analysis", "format"]
# The folders whose headers each may include, beside its own and those in include/.
ALLOWED = {
    "psprocess/model": [],
    **{f"psprocess/{stage}": ["psprocess/model"] for stage in STAGES},
    "psrun/record": [],
    "psrun/source": ["psrun/record", "psrun/agent"],
    "psrun/agent": ["psrun/record"],
    "psrun": ["lib/pshwpc"],
    "psprocess": [], "psinv": [], "lib": [], "include": [],
}
GUEST_LIBRARIES = r"(libxml|elfutils|bfd|hwloc|zlib|libelf|gelf)\b"


def includes(folder, pattern):
    for source in sorted((ROOT / folder).rglob("*.[ch]")):
        for header in re.findall(rf"^#include {pattern}", source.read_text(), re.M):
            yield str(source.relative_to(ROOT)), header


def test_parts_know_only_those_below_them():
    assert [(source, header) for folder, others in ALLOWED.items()
            for source, header in includes(folder, '"(.*/.*)"')
            if not header.startswith(tuple(f"{name}/" for name in ["psprof", folder, *others]))
            ] == []


def test_code_in_the_users_process_uses_no_other_library():
    assert [found for folder in ("psrun/agent", "lib/pshwpc")
            for found in includes(folder, f"<{GUEST_LIBRARIES}")] == []
