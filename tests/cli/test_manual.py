"""Keeps --help, the man pages, the completions and the manual's links in step."""
import os
import pty
import re
import select

import pytest

from harness import HANG_SECONDS, ROOT, prefix, require, run, scratch, start

COMMANDS = ["psrun", "psprocess", "psinv"]
COMPLETIONS = ROOT / "completions"
CHOICES = [("psrun", "--class"), ("psrun", "--domain"), ("psrun", "--format"),
           ("psprocess", "--format"), ("psprocess", "--by"), ("psprocess", "--units"),
           ("psinv", "--format")]


def options_in_help(command):
    rows = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", run(command, "--help").stdout, re.M)
    assert len(rows) > 5
    return {spelling for row in rows for spelling in row if spelling}


def accepted_values(command, option):
    """The refusal of a wrong value lists the right ones."""
    error = run(command, option, "?", "true", status=None).stderr
    return set(re.split(", | or ", re.search(r"not one of (.*?)(;|$)", error.lower())[1]))


def bash_offers(*words):
    script = (f'. {COMPLETIONS}/psprof.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _psprof; '
              'echo "${COMPREPLY[@]}"')
    return set(run("bash", "-c", script, "bash", *words).stdout.split())


ZSH_SETUP = f"""
fpath=({COMPLETIONS} $fpath); autoload compinit; compinit -u -d $COMPLETIONS_DUMP
compadd() {{
    if [[ ${{@[1,(i)(-|--)]}} == *-[OAD]\\ * ]]; then builtin compadd "$@"; return; fi
    local -a found; builtin compadd -A found "$@"; print -rl -- $found >>offers
    builtin compadd "$@"
}}
leave() {{ kill -KILL $$ }}; comppostfuncs=(leave)
print READY
"""


@pytest.fixture
def zsh_offers(folder):
    """Types a line and a tab into a real zsh, and gives the words that it would offer."""
    require("zsh")
    (folder / ".zshrc").write_text(ZSH_SETUP)
    # With the dump, only a worker's first shell reads all of zsh's completions.
    settings = dict(ZDOTDIR=str(folder), TERM="xterm",
                    COMPLETIONS_DUMP=str(scratch() / f"zcompdump-{os.getpid()}"))

    def offers(line):
        (folder / "offers").write_text("")
        terminal, inside = pty.openpty()
        shell = start("zsh", "-d", "-i", env=settings, stdin=inside, stdout=inside, stderr=inside)
        os.close(inside)
        shown, keys = b"", f"{line}\t".encode()
        try:
            while select.select([terminal], [], [], HANG_SECONDS)[0]:
                shown += os.read(terminal, 65536)
                # The line editor turns on bracketed paste once it is listening.
                if keys and re.search(rb"READY.*\x1b\[\?2004h", shown, re.S):
                    keys = keys[os.write(terminal, keys):]
        except OSError:
            pass
        finally:
            shell.kill()
            shell.wait()
            os.close(terminal)
        return set((folder / "offers").read_text().split())
    return offers


@pytest.mark.parametrize("command", COMMANDS)
def test_man_page_has_the_options_of_help(command):
    page = (ROOT / f"docs/man/{command}.1").read_text()
    tags = re.findall(r"^\.TP\n(.*)", page.split(".SH OPTIONS")[1].split(".SH ")[0], re.M)
    listed = re.findall(r"\\fB(-[\w-]+)", " ".join(tags).replace("\\-", "-"))
    assert set(listed) == options_in_help(command)
    assert f'"psprof {run(command, "--version").stdout.split()[-1]}"' in page


def test_man_pages_are_clean():
    require("mandoc")
    pages = sorted((ROOT / "docs/man").iterdir())
    assert len(pages) == 5
    result = run("mandoc", "-Tlint", "-Wwarning", *pages)
    assert result.stdout + result.stderr == ""


def test_library_page_has_every_function():
    page = (ROOT / "docs/man/libpshwpc.3").read_text()
    functions = re.findall(r"\b(ps_\w+)\(", (prefix() / "include/pshwpc.h").read_text())
    assert functions and [name for name in functions if name not in page] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_completions_have_the_options_of_help(command, zsh_offers):
    assert bash_offers(command, "-") == options_in_help(command)
    assert zsh_offers(f"{command} -") == options_in_help(command)


@pytest.mark.parametrize("command, option", CHOICES)
def test_completions_have_the_values(command, option, zsh_offers):
    values = accepted_values(command, option)
    assert bash_offers(command, option, "") == bash_offers(command, option, "=") == values
    assert zsh_offers(f"{command} {option} ") == values


def test_events_and_commands_are_completed(zsh_offers):
    assert bash_offers("psrun", "-e", "cpu-cl") == zsh_offers("psrun -e cpu-cl") == {"cpu-clock"}
    assert bash_offers("psrun", "-g", "-t", "5", "psin") == {"psinv"}
    assert bash_offers("psrun", "ls", "--cla") == set()


def test_links_lead_somewhere():
    pages = [ROOT / "README", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                  for heading in headings], f"{page.name}: {path}#{anchor}"
    readme = pages[0].read_text()
    assert [page.name for page in pages[1:] if f"docs/{page.name}" not in readme] == []
