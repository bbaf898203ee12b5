"""Small documents with known answers, which the tests of the formats share."""
import json
from pathlib import Path

from documents import CLOCK, CYCLES, INSTRUCTIONS, WALL, Document, Image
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


def stalling(path):
    """The hot line of hot_loop.c takes 4 cycles an instruction."""
    program = Image.binary(build("hot_loop.c"))
    hot = program.at_line(line_of("hot_loop.c", "hot:"))
    return Document(CYCLES).add(hot, 400).add(hot, 100, event=INSTRUCTIONS).write(path)


def edited(*flags):
    return Image.binary(build("edited.c", build("edited.c", "-c", "-DSECOND"), *flags))


def abroad():
    """The settings of a far time zone and of a locale with a decimal comma, which is made here."""
    Path("charmap").write_text("<code_set_name> ASCII\n<escape_char> /\n"
                               "CHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n")
    Path("source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\n'
                              'END LC_NUMERIC\nLC_TIME\nabday "1";"2";"3";"4";"5";"6";"7"\n'
                              'END LC_TIME\n')
    run("localedef", "-c", "-f", "./charmap", "-i", "./source", "./xx_XX", status=None)
    settings = dict(LOCPATH=str(Path.cwd()), LC_ALL="xx_XX", TZ="XYZ-13:45")
    assert run("printf", "%'.1f", 1000, env=settings).stdout == "1.000,0"
    assert run("date", "+%a", env=settings).stdout.strip().isdigit()
    return settings


def formatted(name, *arguments, **options):
    return run("psprocess", "--format", name, *arguments, **options).stdout


def as_json(*arguments):
    return json.loads(formatted("json", *arguments))
