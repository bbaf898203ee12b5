"""Small documents with known answers, which the tests of the formats share."""
import json

from documents import CLOCK, WALL, Document, Image
from harness import build, line_of, run

# Stacks, outermost first, and their samples. solve calls itself.
STACKS = {
    "main": 50,
    "main solve": 100,
    "main solve relax": 500,
    "main solve solve relax": 100,
    "main solve copy": 150,
    "main report copy": 100,
}
SELF = {"relax": 600, "copy": 250, "solve": 100, "main": 50}
INCLUSIVE = {"main": 1000, "solve": 850, "relax": 600, "copy": 250, "report": 100}


def stacked(path, stacks=STACKS, event=CLOCK, **settings):
    """Writes stacks, each a tuple of names or a string of them. copy is in a module of its own."""
    stacks = {tuple(stack.split()) if isinstance(stack, str) else stack: count
              for stack, count in stacks.items()}
    solver = Image.named("[solver]", *sorted({name for stack in stacks for name in stack}))
    library = Image.named("[library]", "copy")
    document = Document(event, **settings)
    for stack, count in stacks.items():
        sites = [(library if name == "copy" else solver).at(name, 8) for name in stack]
        document.add(sites[-1], count, stack=sites[:-1])
    return document.write(path)


def namesakes():
    """Arguments that compare two equal runs, but only the base meets a second function start."""
    code, loader = Image.named("[solver]", "start", "relax"), Image.named("[loader]", "start")
    new = Document(job="2").add(code.at("relax"), 1000, stack=[code.at("start")])
    base = Document().add(code.at("relax"), 1000, stack=[code.at("start")]).add(loader.at("start"))
    return "--diff", base.write("base.xml"), new.write("new.xml")


def waiting(path):
    """A thread that runs for 1 s and sleeps for 3 s."""
    code = Image.named("[solver]", "compute", "nap")
    return Document(WALL).add(code.at("compute"), 1000).add(
        code.at("nap"), 3000, state="blocked", syscall="nanosleep").write(path)


def looping(path):
    """900 samples on the hot line of hot_loop.c, and 100 in its main."""
    program = Image.binary(build("hot_loop.c"))
    hot = program.at_line(line_of("hot_loop.c", "hot:"))
    return Document().add(hot, 900, stack=[program.at("main", 1)]).add(
        program.at("main"), 100).write(path)


def formatted(name, *arguments, **options):
    return run("psprocess", "--format", name, *arguments, **options).stdout


def as_json(*arguments):
    return json.loads(formatted("json", *arguments))
