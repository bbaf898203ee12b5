"""Every row of the table of diagnostics is asserted by some test, by its code or by its words."""
import ast
import re
from collections import Counter

from harness import ROOT

C_STRING = r'"((?:\\.|[^"\\\n])*)"'
PLACEHOLDER = r"%[-+.*\d]*[a-z]*"
# Fewer words in a row could be any sentence's.
PHRASE_WORDS = 3


def wordings():
    table = "".join(part.read_text() for part in (ROOT / "include/psprof/diagnostics").iterdir())
    table = table.replace("\\\n", "")
    table = re.sub(r'" *PRI\w+ *(?:"|$)', 'd" "', table, flags=re.M)
    rows = (re.findall(C_STRING, row) for row in re.findall(r"^#define DIAG_.*", table, re.M))
    return {code: "".join(parts).replace('\\"', '"') for code, *parts in rows}


def python_strings(text):
    """Documentation asserts nothing."""
    nodes = list(ast.walk(ast.parse(text)))
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return {node.value for node in nodes
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in prose}


def strings_of_tests():
    strings = set()
    for path in (ROOT / "tests").rglob("test_*.py"):
        if "release" not in path.parts and path.name != "test_diagnostic_coverage.py":
            strings |= python_strings(path.read_text())
    for path in (ROOT / "tests/unit").rglob("*.c"):
        strings.update(re.findall(C_STRING, path.read_text()))
    return strings


def phrases(text):
    words = re.findall(r"[\w'-]+", text)
    return {tuple(words[i:i + PHRASE_WORDS]) for i in range(len(words) - PHRASE_WORDS + 1)}


def unasserted(rows, strings):
    """A row counts as asserted by its code, its whole text, or a phrase that no other row has.
    One without such a phrase goes by those that the fewest others have."""
    pieces = {code: re.split(PLACEHOLDER, wording) for code, wording in rows.items()}
    own = {code: set().union(*map(phrases, parts)) for code, parts in pieces.items()}
    bearers = Counter(phrase for each in own.values() for phrase in each)
    said = set().union(*map(phrases, strings))

    def is_asserted(code):
        fewest = min(map(bearers.get, own[code]), default=0)
        whole = re.compile(".+".join(map(re.escape, pieces[code])))
        return (code in strings or any(bearers[phrase] == fewest for phrase in own[code] & said)
                or any(map(whole.fullmatch, strings)))
    return [code for code in rows if not is_asserted(code)]


def test_the_check_finds_a_row_without_a_test():
    rows = {"slow": "The disk was slow for %.1f s. Use a faster one.", "for": "For %s, %s.",
            "full": "The disk was full. Use a faster one."}
    assert unasserted(rows, {"Use a faster one", "The disk was", "For all"}) == list(rows)
    assert unasserted(rows, {"disk was slow", "For this, that.", "full"}) == []
    assert python_strings('"""prose"""\nassert "word" in text') == {"word"}


def test_every_diagnostic_is_asserted_by_a_test():
    rows = wordings()
    assert rows["ranks-sampled"] == "Of the %d ranks of job %s, psrun --ranks sampled only %s."
    assert unasserted(rows, strings_of_tests()) == []
