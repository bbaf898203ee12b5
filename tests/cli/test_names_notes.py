"""The notes on names give the true cause, and a remedy that works for the code in question."""
import ctypes.util
import json
import os
import re
import resource
import socket
import struct
from pathlib import Path

import pytest

from binaries import SOURCES, addresses_of, copy_of, names_program, sample_each, summary
from documents import Document, Image
from harness import SANITIZED, Report, build, report, run


def c_library():
    return Path(re.search(r"=> (\S*/libc\.so\S*)", run("ldd", names_program()).stdout)[1]).resolve()


def test_a_distribution_s_library_is_not_to_be_rebuilt():
    library = c_library().with_name("libz.so.1").resolve()
    start, size = re.search(r"(\w+) (\w+) T deflate\b", run("nm", "-DS", library).stdout).groups()
    addresses = range(int(start, 16) - 4096, int(start, 16) + int(size, 16), 64)
    result = summary(sample_each(library, addresses))
    if "??" not in result.files:
        pytest.skip("zlib's debug package is installed")
    assert f"no line information for {library}. Install the distribution's debug" in result.notes
    assert f"want of symbols, in {library}. Install the distribution's debug" in result.notes
    assert " -g" not in result.notes and "unstripped" not in result.notes


def test_the_remedies_for_one_s_own_stripped_program():
    original = names_program()
    run("strip", "-o", "lean", original)
    document = sample_each("lean", addresses_of(original, {"hidden"}), original)
    notes = summary(document).notes
    assert "Give the unstripped file, or its debug file, with --search-path DIR" in notes
    assert "package" not in notes and "debuginfod" not in notes
    os.mkdir("debug")
    run("objcopy", "--only-keep-debug", original, "debug/lean.debug")
    assert set(summary("--search-path", "debug", document).functions) == {"hidden"}


def test_assembly_is_not_to_be_compiled_with_g():
    library = build("names/extents.s", "-shared", "-nostdlib", "-g0")
    document = sample_each(library, [Image.binary(library).symbols["open_file"][0]])
    notes = summary(document).notes
    assert "usual in assembly" in notes and "--disasm FUNC" in notes and " -g" not in notes
    assert "open_file" in Report(run("psprocess", "--disasm", "open_file", document).stdout).text


def test_a_binary_under_another_name_is_found_by_its_build_id():
    program = copy_of(names_program())
    expected = summary(sample_each(program, addresses_of(program))).lines
    os.renames(program, "away/renamed")
    os.mkfifo("away/fifo")
    assert summary("--search-path", "away", "all.xml").lines == expected


def test_builds_of_one_path_without_build_ids_have_a_row_each():
    for number, flags in enumerate([["-O0"], []]):
        program = copy_of(names_program("-Wl,--build-id=none", *flags))
        os.utime(program, (0, 86400 * (number + 1)))
        image = Image.binary(program)
        Document(job=f"job-{number}").add(image.at("hidden"), 10 + number,
                                          stack=[image.at("main")]).write(f"runs/{number}.xml")
    assert {re.sub(r"\d+ bytes", "N", name): n for name, n in summary("runs").modules.items()} == {
        f"{program} (build of 1970-01-02 00:00:00 UTC, N)": 10,
        f"{program} (build of 1970-01-03 00:00:00 UTC, N)": 11}
    rows = json.loads(run("psprocess", "--format", "json", "runs").stdout)["summaries"]["module"]
    assert [row["inclusive_samples"] for row in rows] == [row["samples"] for row in rows]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs its address space")
def test_want_of_memory_is_never_called_damage():
    program = copy_of(names_program())
    index = int(re.search(r"(\d+)\] \.debug_str ", run("readelf", "-SW", program).stdout)[1])
    data = bytearray(program.read_bytes())
    # The section's size, in its header: the strings go on for 200 MB into a hole.
    struct.pack_into("Q", data, struct.unpack_from("Q", data, 40)[0] + 64 * index + 32, 200 << 20)
    program.write_bytes(data)
    os.truncate(program, 201 << 20)
    document = sample_each(program, addresses_of(program, {"hidden"}))

    def under(megabytes):
        return run("psprocess", "-b", document, status=None, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (megabytes << 20, megabytes << 20)))

    short = Report(under(200).stdout)
    assert set(short.lines) == {"hidden:??:0"}
    assert "ran out of memory" in short.notes and "Raise ulimit -v" in short.notes
    assert "damaged" not in short.notes and " -g" not in short.notes
    assert set(Report(under(2000).stdout).files) == {str(SOURCES / "first.c")}


def strangely_compressed(original):
    """A copy whose compressed .debug_info names a method that does not exist."""
    program = copy_of(original)
    offset = re.search(r"\.debug_info +\w+ +\w+ (\w+)", run("readelf", "-SW", program).stdout)[1]
    sound = program.read_bytes()
    program.write_bytes(sound[:int(offset, 16)] + b"\x63" + sound[int(offset, 16) + 1:])
    return program


def test_an_unknown_compression_is_not_called_damage():
    program = strangely_compressed(names_program("-gz=zlib"))
    result = summary(sample_each(program, addresses_of(names_program("-gz=zlib"), {"hidden"}),
                                 names_program("-gz=zlib")))
    assert set(result.lines) == {"hidden:??:0"}
    assert "compressed by a method" in result.notes and "damaged" not in result.notes


def test_code_that_no_function_covers():
    library = build("names/extents.s", "-shared", "-nostdlib", "-g0")
    gap = Image.binary(library).symbols["open_file"][0] + 16
    notes = report("--unknown", sample_each(library, [gap])).notes
    assert "in assembly, give functions a .size" in notes
    assert "where the module is stripped" in notes
    notes = summary(sample_each(c_library(), [8], library)).notes
    assert f"by offset, in {c_library()}. Install the distribution's debug" in notes


def test_a_libdebuginfod_without_a_client_is_named():
    library = build("names/broken_client.c", "-shared", "-fPIC", name="libdebuginfod.so.1")
    sample_each(names_program(), [0x1000])
    error = run("psprocess", "--debuginfod", "all.xml", status=1, env={
        "LD_LIBRARY_PATH": str(library.parent), "DEBUGINFOD_URLS": "file:///nowhere"}).stderr
    assert f"{library} cannot make a client" in error


def test_a_server_that_does_not_answer_is_named():
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    program = names_program("-g0")
    sample_each(program, addresses_of(program))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        notes = summary("--debuginfod", "all.xml", env={
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "*",
            "DEBUGINFOD_CACHE_PATH": str(Path("downloads").resolve())}).notes
    assert f"--debuginfod got no answer for {program} (Connection refused)" in notes


@pytest.mark.parametrize("mark, words", [("not opened", "higher ulimit -n"),
                                         ("unreadable", "in place and readable")])
def test_a_file_that_psrun_did_not_open(folder, mark, words):
    Document().add(Image(folder / f"a.so ({mark})").at(0x1100)).write("a.xml")
    assert words in summary("a.xml").notes
