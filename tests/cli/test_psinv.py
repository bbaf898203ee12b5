"""psinv, on this machine and on replayed ones."""
import json
import os
import platform
import re
from pathlib import Path

import pytest

import machines
from harness import require, run, validate


def inventory(*arguments, **options):
    return json.loads(run("psinv", "--format", "json", *arguments, **options).stdout)


def replay(root):
    """The saved machine's inventory, once its XML has proved valid."""
    run("psinv", "--root", root, "--format", "xml", "-o", "machine.xml")
    validate("machine.xml")
    return inventory("--root", root)["machine"]


def pick(item, keys):
    return tuple(item[key] for key in keys.split())


def tlbs(machine):
    return [(*pick(tlb, "level type entries page_kb"), tlb["fully_associative"] or tlb["ways"])
            for tlb in machine["tlbs"]]


def test_two_sockets():
    machine = replay(machines.two_sockets("root"))
    assert pick(machine, "cpu_count packages cores threads_per_core numa_nodes") == (16, 2, 8, 2, 2)
    assert pick(machine, "vendor family model revision hypervisor") == \
        ("Intel", "6", "85", 4, "none")
    assert [pick(cache, "level type size_kb ways instances") for cache in machine["caches"]] == [
        (1, "instruction", 32, 8, 8), (1, "data", 32, 8, 8), (2, "unified", 1024, 16, 8),
        (3, "unified", 22528, 11, 2)]
    assert tlbs(machine) == [
        (1, "instruction", 64, [4], 8), (1, "instruction", 8, [2048, 4096], True),
        (1, "data", 64, [4], 4), (1, "data", 32, [2048, 4096], 4), (1, "data", 4, [1048576], 4),
        (2, "unified", 1536, [4, 2048], 6), (2, "unified", 16, [1048576], 4)]


def test_text_layout():
    text = run("psinv", "--root", machines.two_sockets("root")).stdout
    assert text.startswith("System Information -\n"
                           "Processors:             16\n"
                           "Total Memory (MB):      196608.00\n"
                           "System Page Size (KB):  4.00\n\n"
                           "Processor Information -\n"
                           "Vendor:                 Intel\n")
    assert "Cache levels:           3\nCaches/TLBs:            11\n" in text
    assert ("        Type:           Data\n"
            "        Size:           32 KB\n"
            "        Line size:      64 bytes\n"
            "        Associativity:  8-way set associative\n") in text
    assert ("        Type:           Instruction\n"
            "        Entries:        8\n"
            "        Pagesize (KB):  2048 4096\n"
            "        Associativity:  Fully associative\n") in text


def test_sparse_cpu_numbers():
    machine = replay(machines.two_sockets("root", numbers=[0, 1, 6, 8, 71]))
    assert pick(machine, "cpu_count cpus packages cores") == (5, "0-1,6,8,71", 2, 4)


def test_hybrid_cores():
    machine = replay(machines.hybrid("root"))
    assert [pick(kind, "name cpus max_mhz") for kind in machine["core_kinds"]] == [
        ("performance", "0-3", 4400), ("efficiency", "4-7", 3300)]
    assert [pick(cache, "size_kb cpus instances") for cache in machine["caches"]
            if cache["level"] > 1] == [(1280, "0-3", 2), (2048, "4-7", 1), (12288, None, 1)]
    assert tlbs(machine) == [
        (1, "instruction", 256, [4], 8), (1, "data", 16, [4, 2048, 4096, 1048576], True),
        (1, "data", 48, [4], True), (2, "unified", 1024, [4, 2048, 4096], 8)]
    assert [tlb["cpus"] for tlb in machine["tlbs"]] == ["0-3", "0-3", "4-7", "0-3"]


def test_amd_guest():
    machine = replay(machines.amd_guest("root"))
    assert pick(machine, "vendor hypervisor caches") == ("AMD", "KVM", [])
    assert tlbs(machine)[6:] == [
        (2, "instruction", 512, [4], 4), (2, "instruction", 512, [2048], 2),
        (2, "data", 2048, [4], 8), (2, "data", 2048, [2048], 4), (2, "data", 64, [1048576], True)]
    assert "cacheinfo" not in Path("machine.xml").read_text()


def test_arm_guesses_nothing():
    machine = replay(machines.arm("root"))
    assert pick(machine, "vendor brand page_kb huge_page_kb") == \
        ("ARM", "Cortex-A76", 64, [2048, 524288])
    assert [kind["name"] for kind in machine["core_kinds"]] == ["Cortex-A76", "Cortex-A55"]
    assert pick(machine, "clock_mhz hypervisor tlbs") == (None, None, [])
    text = run("psinv", "--root", "root").stdout
    assert "Clock Speed:            (unknown)\n" in text
    assert text.endswith("TLB Details -\n(unknown)\n")


def test_a_strange_brand_stays_text():
    brand = '<&"\x1b[31m'
    assert replay(machines.two_sockets("root", brand=brand))["brand"] == brand
    assert '<&"\\x1b[31m\n' in run("psinv", "--root", "root").stdout


def test_agrees_with_lscpu():
    machine = inventory(unprivileged=True)["machine"]
    listed = json.loads(run("lscpu", "--caches", "--json", "--bytes").stdout or "{}")
    assert machine["cpu_count"] == os.sysconf("SC_NPROCESSORS_ONLN")
    assert machine["page_kb"] * 1024 == os.sysconf("SC_PAGESIZE")
    for cache in listed.get("caches", []):
        ours = [mine["size_kb"] * 1024 * mine["instances"] for mine in machine["caches"]
                if (mine["level"], mine["type"]) == (int(cache["level"]), cache["type"].lower())]
        assert sum(ours) == int(cache["all-size"])


def test_live_tlbs_equal_those_in_a_dump_by_cpuid(folder):
    require("cpuid")
    (folder / "root").mkdir()
    for name in ("proc", "sys"):
        (folder / "root" / name).symlink_to(f"/{name}")
    (folder / "root" / "cpuid.txt").write_text(run("cpuid", "-r").stdout)
    keys = "tlbs hypervisor"
    assert pick(inventory()["machine"], keys) == pick(replay("root"), keys)


def test_the_environment_cannot_describe_another_machine():
    fake = {"HWLOC_SYNTHETIC": "pack:7 pu:3", "HWLOC_FSROOT": machines.arm("root")}
    assert inventory(env=fake)["machine"]["cpus"] == inventory()["machine"]["cpus"]


@pytest.mark.parametrize("env", [{}, {"LIBPFM_FORCE_PMU": "perf"}], ids=["as is", "unknown CPU"])
def test_check_and_events_agree_with_psrun(env):
    found = inventory("-ixp", "--check", env=env, unprivileged=True)
    assert found["machine"]["cpu_count"] > 0
    assert found["software"]["Kernel"] == platform.release()
    assert re.fullmatch(r"2\.\d+.*", found["software"]["BFD"])
    assert found["classes"]["itimer"]["works"]
    for name, check in found["classes"].items():
        run("psrun", "--class", name, "true", status=0 if check["works"] else 125, env=env,
            unprivileged=True)
        assert check["works"] or check["reason"]
    event = next(event for event in reversed(found["events"]) if event["sampled_by"])
    run("psrun", "--class", event["sampled_by"][0], "-e", event["name"], "true", env=env,
        unprivileged=True)


def test_every_part_in_text_and_xml():
    text = run("psinv", "-ixp", "--check").stdout
    for title in ("System Information", "Software Version Information", "Event Information",
                  "Sampling Classes"):
        assert f"{title} -\n" in text
    run("psinv", "-ixp", "--check", "--format=XML", "-o", "all.xml")
    validate("all.xml")
    run("psprocess", "--validate", "all.xml")


def test_output_file_replaces_the_target_of_a_link(folder):
    (folder / "real").write_text("old")
    (folder / "real").chmod(0o640)
    (folder / "link").symlink_to("real")
    assert run("psinv", "-x", "-o", "link").stdout == ""
    assert (folder / "real").read_text() == run("psinv", "-x").stdout
    assert (folder / "real").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["link", "real"]


def test_a_failed_write_keeps_the_old_file(folder):
    (folder / "kept").write_text("old")
    result = run("sh", "-c", "ulimit -f 0; exec psinv -o kept", status=1)
    assert "ulimit -f" in result.stderr
    assert (folder / "kept").read_text() == "old"
    assert os.listdir() == ["kept"]


@pytest.mark.parametrize("arguments, status, message", [
    (["-o", "/dev/full"], 1, "No space left on device"),
    (["-o", "missing/file"], 1, "create the folder"),
    (["--root", "missing"], 1, "saved proc and sys"),
    (["--format", "yaml"], 2, "'yaml' is not one of text, xml or json"),
    (["--chekc"], 2, "did you mean --check?"),
    (["--format"], 2, "--format needs a value"),
    (["-z"], 2, "unknown option -z"),
    (["extra"], 2, "unexpected argument 'extra'"),
])
def test_refusals(arguments, status, message):
    result = run("psinv", *arguments, status=status)
    assert message in result.stderr
    assert result.stdout == ""


def test_writing_to_dev_stdout_keeps_the_place_in_a_log():
    run("sh", "-c", "{ echo before; psinv -o /dev/stdout; echo after; } >log")
    assert re.fullmatch(r"before\n.*Processor.*\nafter\n", Path("log").read_text(), re.S)


def test_events_of_the_kernel_are_listed_with_their_flag(needs):
    needs("--class", "perf", "-d", "all")
    listing = run("psinv", "-p").stdout
    assert re.search(r"^context-switches .*perf .* \(with -d all\)$", listing, re.M)
