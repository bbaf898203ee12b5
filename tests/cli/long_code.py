"""A program whose functions are longer than a pane of the HTML report."""
from pathlib import Path

from documents import Document, Image
from harness import run

FUNCTION_LINES = 300


def compiled(source):
    Path("long.c").write_text(source)
    run("gcc", "-g", "-o", "long", "long.c")
    return Image.binary("long")


def long_functions(path):
    """first, second and third start on lines 1, 301 and 601. Every tenth of their lines from the
    50th on has samples, and the 150th has the most."""
    names = ["first", "second", "third"]
    body = "        sink += 3;\n" * (FUNCTION_LINES - 2)
    program = compiled("".join(f"void {name}(volatile int sink) {{\n{body}}}\n" for name in names)
                       + "int main(void) { first(0); second(0); third(0); }\n")
    document = Document()
    for place in range(len(names)):
        for line in range(50, FUNCTION_LINES, 10):
            document.add(program.at_line(place * FUNCTION_LINES + line),
                         (3 - place) * (100 if line == 150 else 1), stack=[program.at("main", 9)])
    return document.write(path)
