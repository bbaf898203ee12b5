"""Binaries and debug files that have moved, changed or been damaged."""
import ctypes.util
import http.server
import os
import random
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest

from binaries import SOURCES, addresses_of, copy_of, names_program, sample_each, summary
from documents import Document, Image
from harness import Report, finish, require, run, start

HOT = {"exported", "hidden"}
NO_BUILD_ID = "-Wl,--build-id=none"


def sampled_copy(*flags):
    """A program of the test's own, a document of it in all.xml, and the right line summary."""
    program = copy_of(names_program(*flags))
    sample_each(program, addresses_of(program, HOT))
    lines = summary("all.xml").lines
    assert {name.split(":")[0] for name in lines} == HOT and "hidden:??:0" not in lines
    return program, lines


def split_off_debug_file(program, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, path)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={path}", program)


def keep(program, build_id):
    copy_of(program, Path(os.environ["XDG_CACHE_HOME"], "psprof", "binaries", build_id))


def assert_offsets(result, note):
    assert all(re.fullmatch(r"program\+0x\w+", name) for name in result.functions), result
    assert result.fields["Unknown Samples"].endswith("(100.00%)")
    assert note in result.notes


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_a_moved_binary(flags):
    program, lines = sampled_copy(*flags)
    copy_of(program, f"root/{program}")
    copy_of(program, "elsewhere/program")
    program.rename("renamed")
    assert_offsets(summary("all.xml"), f"missing, so samples are shown by offset, for {program}.")
    for option in (["-e", "renamed"], ["--search-path", "elsewhere"], ["--search-path", "root"]):
        assert summary(*option, "all.xml").lines == lines


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
def test_a_rebuilt_binary_never_gives_its_names(flags):
    program, _ = sampled_copy(*flags)
    copy_of(names_program("-O0", *flags), program)
    assert_offsets(summary("all.xml"), "has changed since the run")
    assert_offsets(summary("--search-path", ".", "-e", program, "all.xml"), "-e was not used")


def test_without_a_build_id_another_time_is_a_change_unless_the_user_vouches():
    program, lines = sampled_copy(NO_BUILD_ID)
    os.utime(program, (1, 1))
    assert_offsets(summary("all.xml"), "has changed since the run")
    vouched = summary("-e", program, "all.xml")
    assert vouched.lines == lines and "only its size" in vouched.notes


def test_a_kept_binary_is_used_and_checked_again():
    program, lines = sampled_copy()
    build_id = Image.binary(program).build_id
    keep(program, build_id)
    run("strip", program)
    assert summary("all.xml").lines == lines
    copy_of(names_program("-O0"), program)
    result = summary("all.xml")
    assert result.lines == lines and "changed" not in result.notes
    keep(program, build_id)
    assert_offsets(summary("all.xml"), "has changed since the run")


@pytest.mark.parametrize("flags", [[], [NO_BUILD_ID]])
@pytest.mark.parametrize("place", ["program.dbg", ".debug/program.dbg", "away/program.dbg"])
def test_a_debug_link(flags, place):
    original = names_program(*flags)
    program, lines = sampled_copy(*flags)
    split_off_debug_file(program, place)
    sample_each(program, addresses_of(original, HOT), original)
    options = ["--search-path", "away"] if place.startswith("away") else []
    assert summary(*options, "all.xml").lines == lines

    run("objcopy", "--only-keep-debug", names_program("-O0", *flags), place)
    refused = summary(*options, "all.xml")
    assert all(name.startswith("program+0x") for name in refused.functions)
    assert "does not match was refused" in refused.notes and place in refused.notes


def test_a_debug_file_by_build_id_serves_even_without_the_binary():
    program, lines = sampled_copy()
    build_id = Image.binary(program).build_id
    split_off_debug_file(program, f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    assert summary("all.xml").lines != lines
    assert summary("--search-path", "debug", "all.xml").lines == lines
    program.unlink()
    assert summary("--search-path", "debug", "all.xml").lines == lines
    assert "holds no code" in run("psprocess", "--search-path", "debug", "--disasm", "hidden",
                                  "all.xml").stdout


@pytest.fixture
def server():
    """A debuginfod server on loopback, which serves the folder "served" and lists its requests."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            requests.append(path)
            return f"served{path}"

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{listener.server_port}", "no_proxy": "*",
               "DEBUGINFOD_CACHE_PATH": str(Path("downloads").resolve())}, requests
        listener.shutdown()


def test_debuginfod_is_asked_only_with_the_flag(server):
    env, requests = server
    program, lines = sampled_copy()
    served = Path("served/buildid", Image.binary(program).build_id)
    split_off_debug_file(program, served / "debuginfo")
    copy_of(program, served / "executable")
    assert summary("all.xml", env=env).lines != lines and not requests

    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    assert summary("--debuginfod", "all.xml", env=env).lines == lines
    assert [Path(path).name for path in requests] == ["debuginfo"]
    program.unlink()
    assert summary("--debuginfod", "all.xml", env=env).lines == lines
    assert [Path(path).name for path in requests] == ["debuginfo", "executable"]

    shutil.rmtree("downloads")
    for name in ("debuginfo", "executable"):
        copy_of(names_program("-O0"), served / name)
    assert_offsets(summary("--debuginfod", "all.xml", env=env), "missing")


@pytest.mark.parametrize("option, message", [
    (["-e", "absent"], "-e: absent: No such file"),
    (["--search-path", "absent"], "--search-path absent: No such file"),
    (["--search-path", "all.xml"], "is not a folder"),
    (["--debuginfod"], "set DEBUGINFOD_URLS")])
def test_an_unusable_option_fails(option, message):
    sample_each(names_program(), [0x1000])
    assert message in run("psprocess", *option, "all.xml", status=1).stderr


def with_a_sound_module(image, addresses):
    sound = Image.binary(names_program("-g0"))
    document = Document().add(sound.at("second"), 5)
    for address in addresses:
        document.add(image.at(address))
    return document.write("a.xml")


@pytest.mark.parametrize("make, words", [
    (os.mkfifo, "is a FIFO"), (os.mkdir, "is a folder"),
    (lambda path: os.symlink("/dev/zero", path), "is a device"),
    (lambda path: path.write_bytes(b""), "cut short, damaged"),
    (lambda path: path.write_bytes(names_program().read_bytes()[:6000]), "cut short, damaged")])
def test_a_module_that_is_no_binary_gets_a_note(folder, make, words):
    make(folder / "odd")
    result = summary(with_a_sound_module(Image(folder / "odd"), [0x1100]))
    assert result.functions == {"second": 5, "odd+0x1100": 1}
    assert words in result.notes


def test_a_binary_that_the_user_may_not_read():
    program, lines = sampled_copy()
    assert summary("all.xml", unprivileged=True).lines == lines
    program.chmod(0o111)
    assert_offsets(summary("all.xml", unprivileged=True), "Permission denied")


def test_a_file_that_psrun_could_not_open_is_never_resolved(folder):
    copy_of(names_program(), "gone (deleted)")
    address = Image.binary(names_program()).symbols["main"][0]
    result = summary(with_a_sound_module(Image(folder / "gone (deleted)"), [address]))
    assert result.functions == {"second": 5, f"gone (deleted)+{address:#x}": 1}


@pytest.mark.parametrize("section", [".debug_info", ".debug_line"])
def test_damaged_debug_information_leaves_the_functions(section):
    program, _ = sampled_copy()
    Path("junk").write_bytes(b"\x7f" * 200)
    run("objcopy", "--update-section", f"{section}=junk", program)
    result = summary("--inline", "all.xml")
    assert {name.split(":", 1)[1] for name in result.lines} == {"??:0"}
    assert "debug information is damaged" in result.notes


def test_when_a_reader_dies_its_module_is_read_again_for_symbols():
    require("pgrep")
    run("gcc", "-O1", "-g", "-gsplit-dwarf", "-c", SOURCES / "first.c", SOURCES / "second.c")
    run("gcc", "-o", "program", "first.o", "second.o")
    sample_each("program", addresses_of("program", HOT))
    Path("first.dwo").unlink()
    os.mkfifo("first.dwo")  # holds the first reader until it is killed
    process = start("psprocess", "all.xml")
    while not (reader := run("pgrep", "-P", process.pid, status=None).stdout):
        assert process.poll() is None
    os.kill(int(reader), signal.SIGKILL)
    result = Report(finish(process).stdout)
    assert set(result.lines) == {"exported:??:0", "hidden:??:0"}
    assert "its reader crashed or was killed" in result.notes and "damaged" not in result.notes
    assert "Try --lines bfd" in result.notes
    assert "hidden:??:0" not in summary("--lines", "bfd", "all.xml").lines


def test_damage_anywhere_spares_the_rest_of_the_report():
    original = names_program()
    addresses = addresses_of(original)
    with_a_sound_module(Image.binary(copy_of(original)), addresses)
    chance = random.Random(4)
    for _ in range(15):
        data = bytearray(original.read_bytes())
        for _ in range(40):
            data[chance.randrange(len(data) // 2, len(data))] = chance.randrange(256)
        Path("program").write_bytes(data)
        result = run("psprocess", "--inline", "a.xml")
        assert not result.stderr
        lines = Report(result.stdout).lines
        assert any(re.fullmatch(r"second.*:\?\?:0", name) and n == 5 for name, n in lines.items())


def test_a_module_without_samples_is_not_opened(folder):
    document = Document().add(Image.binary(names_program()).at("main"))
    document.images[Image(folder / "absent")] = 1
    assert "absent" not in summary(document.write("a.xml")).text
