"""With its remedy followed, a note is gone and the data are there."""
import os
import re
import shutil
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

import parallel
from binaries import SOURCES, addresses_of, copy_of, names_program, sample_each, summary
from documents import Document, Image, flat
from harness import Report, build, finish, needs_schedstat, profile, report, require, run, start
from recorded import Recorded, blamed, files, paused, resume, state_of, wait_until
from stored_stacks import samples_by
from test_attaching import AWAIT_PSRUN, END_PSRUN, copies_of_steps, in_namespace
from test_guest_limits import limited
from test_guest_unharmed import sampled
from test_heap import EXACT, MB, by_leaf, record, uses
from test_notes_of_kernels import as_user, needs_root
from test_names_notes import strangely_compressed

pytestmark = pytest.mark.usefixtures("unpacked_libc")
EACH_USER = pytest.mark.parametrize("unprivileged", [False, True])


def cpu_seconds_of(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def own_steps():
    """A copy that any user could replace, and that psrun therefore keeps."""
    copies_of_steps("program")
    return "./program"


def test_a_cache_folder_with_room():
    command = own_steps(), "work=30"
    assert "set XDG_CACHE_HOME" in profile(*command, env={"XDG_CACHE_HOME": "/dev/null"}).notes
    profile(*command)
    os.remove("program")
    assert "binary-not-kept" not in blamed() and "work" in report("profile.xml").functions


@EACH_USER
def test_a_copy_that_a_killed_psrun_left_unfinished_is_made_again(sampler, needs, unprivileged):
    needs("--class", sampler, unprivileged=unprivileged)
    kept = Path(os.environ["XDG_CACHE_HOME"], "psprof/binaries")
    (kept / f"{Image.binary(own_steps()).build_id}.part").write_bytes(b"\x7fELF")
    run("chmod", "-R", "a+rwX", kept.parent)
    profile("--class", sampler, "./program", "work=30", unprivileged=unprivileged)
    os.remove("program")
    assert "binary-not-kept" not in blamed() and "work" in report("profile.xml").functions


@EACH_USER
def test_a_higher_limit_on_descriptors_opens_a_binary(sampler, needs, unprivileged):
    """psrun's limit falls once it runs. The program waits until psrun has tried to open it."""
    needs("--class", sampler, unprivileged=unprivileged)
    require("prlimit")
    psrun = start("psrun", "--class", sampler, "-S", signal.SIGWINCH.value, "-o", "p.xml", "sh",
                  "-c", f"echo $$; read go; exec {own_steps()} work=30 pause", stdin=PIPE,
                  unprivileged=unprivileged)
    paused(psrun)
    wait_until(Path("p.xml").exists)
    limit = "prlimit", "--pid", psrun.pid
    run(*limit, "--nofile=3:", unprivileged=unprivileged)
    resume(psrun)
    paused(psrun)
    # Between taking one signal and the next, psrun reads its records.
    status = Path(f"/proc/{psrun.pid}/status")
    for _ in range(3):
        psrun.send_signal(signal.SIGWINCH)
        wait_until(lambda: re.search(r"ShdPnd:\s0+\n", status.read_text()))
    run(*limit, "--nofile=256:", unprivileged=unprivileged)
    finish(psrun, input="\n")
    result = report("p.xml")
    assert "higher ulimit -n" in result.notes and "deleted" not in result.text
    result = profile("--class", sampler, "./program", "work=30", unprivileged=unprivileged)
    assert "ulimit" not in result.notes and "work" in result.functions


def test_a_file_that_is_left_in_place(needs):
    """psrun is stopped until the program has ended, and its file is gone or not."""
    needs("--class", "perf")
    for step, is_lost in [("rm", True), ("true", False)]:
        psrun = start("psrun", "--class", "perf", "-o", f"{step}.xml", "sh", "-c",
                      f"echo $$; read go; {own_steps()} work=30; {step} program", stdin=PIPE)
        pid = paused(psrun)
        psrun.send_signal(signal.SIGSTOP)
        wait_until(lambda: state_of(psrun.pid) == "T")
        resume(psrun)
        wait_until(lambda: state_of(pid) == "Z")
        psrun.send_signal(signal.SIGCONT)
        finish(psrun)
        result = report(f"{step}.xml")
        assert ("file-not-opened" in blamed(f"{step}.xml")) == is_lost
        assert ("with the file in place" in result.notes) == is_lost != ("work" in result.functions)


@needs_schedstat
@pytest.mark.parametrize("ending", [[], ["work=300"]], ids=["ends", "works on"])
def test_psrun_is_not_held_up_during_a_wait(sampler, ending):
    """psrun is stopped from while the program works until its sleep is over."""
    for is_held in (True, False):
        Path("p.xml").unlink(missing_ok=True)
        psrun = start("psrun", "--wall", "--class", sampler, "-o", "p.xml", "sh", "-c",
                      f"echo $$; exec {build('steps.c')} work=300 sleep=400 {' '.join(ending)}")
        pid = paused(psrun)
        if is_held:
            wait_until(lambda: cpu_seconds_of(pid) >= 0.1)
            psrun.send_signal(signal.SIGSTOP)
            wait_until(lambda: cpu_seconds_of(pid) >= 0.38 or state_of(pid) == "Z")
            psrun.send_signal(signal.SIGCONT)
        finish(psrun)
        is_missing = samples_by("state", "p.xml").get("blocked", 0) < 300
        assert ("looks-late" in blamed("p.xml")) == is_missing == is_held


@needs_schedstat
def test_the_interval_that_missed_a_wait_has_the_note():
    """The first interval ends as soon as psrun goes on."""
    psrun = start("psrun", "--wall", "--every", "1", "-o", "./", "sh", "-c",
                  f"echo $$; exec {build('steps.c')} work=300 sleep=700 work=100000")
    pid = paused(psrun)
    wait_until(lambda: cpu_seconds_of(pid) >= 0.1)
    psrun.send_signal(signal.SIGSTOP)
    wait_until(lambda: cpu_seconds_of(pid) >= 0.38)
    psrun.send_signal(signal.SIGCONT)
    wait_until(lambda: len(files("*.xml")) > 1)
    os.kill(pid, signal.SIGKILL)
    finish(psrun, status=None)
    assert "looks-late" in blamed(files("*.xml")[0])


def test_a_wider_affinity():
    if len(os.sched_getaffinity(0)) < os.cpu_count():
        pytest.skip("the tests themselves are confined to some CPUs")
    assert sampled(profile(build("crowded.c"), "free"), "work", 360) and "crowded" not in blamed()


def test_a_command_that_waits_for_its_background(sampler):
    result = profile("--class", sampler, "sh", "-c", '"$0" work=40 & wait', build("steps.c"))
    assert "background" not in blamed() and sampled(result, "work", 40), result


def test_a_childs_name_is_added(needs):
    needs("--class", "perf", unprivileged=True)
    shutil.copy(shutil.which("sh"), "wanted")
    copies_of_steps("child")
    for names, is_left_out in [("wanted", True), ("wanted,child", False)]:
        in_namespace(f"""
            rm -f gate ready p.xml; mkfifo gate ready
            ./wanted -c './child pause work=40 <gate >ready; true' & parent=$!
            exec 3>gate; read line <ready
            psrun -e cpu-clock --name {names} -o p.xml 3>&- & {AWAIT_PSRUN}
            exec 3>&-; wait $parent; {END_PSRUN}""", unprivileged=True)
        assert ("children-left-out" in blamed("p.xml")) == is_left_out
        assert ("work" in report("p.xml").functions) != is_left_out


@needs_root
def test_cap_perfmon_catches_short_processes_by_name(needs):
    needs("--all")
    copies_of_steps("brief")
    in_namespace(f"""
        {" ".join(as_user(65534, "perfmon"))} psrun -e cpu-clock --name brief -o p.xml &
        {AWAIT_PSRUN}; for i in $(seq 10); do ./brief work=3; done; {END_PSRUN}""")
    assert "name-search" not in blamed("p.xml") and len(Recorded("p.xml").tasks) == 10


@needs_root
def test_a_user_who_may_read_the_kernels_addresses(needs):
    needs("--class", "perf", "-d", "kernel")
    for capabilities, is_hidden in [(["perfmon"], True), (["perfmon", "syslog"], False)]:
        user = as_user(65534, *capabilities)
        if is_hidden == bool(re.search(r"^0*[1-9a-f]", run(
                *user, "head", "-n", 2000, "/proc/kallsyms").stdout, re.M)):
            pytest.skip("here CAP_SYSLOG does not decide who reads /proc/kallsyms")
        run(*user, "psrun", "-d", "kernel", "-o", f"{is_hidden}.xml", "dd", "if=/dev/zero",
            "of=/dev/null", "count=100000")
        result = report(f"{is_hidden}.xml")
        assert ("/proc/kallsyms" in report("--unknown", f"{is_hidden}.xml").notes) == is_hidden
        assert (result.share("??") > 0.5) == is_hidden


def test_the_machine_is_sampled_instead_of_counted(needs):
    needs("--all")
    in_namespace(f"""
        psrun -e cpu-clock --all -o p.xml & {AWAIT_PSRUN}
        {build("steps.c")} work=40 sleep=200; {END_PSRUN}""")
    result = report("p.xml")
    assert "idle time" not in result.notes and sampled(result, "work", 40), result


def test_a_readable_copy_and_a_plain_dynamic_build():
    os.chmod(shutil.copy(build("steps.c"), "secretive"), 0o111)
    for program, remedy in [("./secretive", "Run a copy that you may read"),
                            (build("steps.c", "-static"), "Link it dynamically"),
                            (build("steps.c", "-fsanitize=address"), "without the sanitizer"),
                            (build("steps.c"), None)]:
        Path("p.xml").unlink(missing_ok=True)
        run(build("deny_perf.c"), "psrun", "-o", "p.xml", "sh", "-c", '"$0" work=30; true', program,
            unprivileged=True)
        result = report("p.xml")
        assert remedy in result.notes if remedy else "program-skipped" not in blamed("p.xml")
        assert ("work" in result.functions) == (not remedy)


def test_class_perf_needs_no_event_of_the_programs_own(needs):
    flags = "-e", "page-faults", "-t", 1
    needs("--class", "papi", *flags[:2])
    command = build("deny_perf.c"), build("touch_pages.c"), 100
    profile("--class", "papi", *flags, *command)
    assert "threads-counter" in blamed()
    assert profile("--class", "perf", *flags, *command).functions["touch"] == 100
    assert "threads-counter" not in blamed()


def test_class_perf_needs_none_of_the_programs_locked_memory_or_address_space(needs):
    needs("--class", "perf", unprivileged=True)
    result = profile("--class", "perf", "-e", "cpu-clock", "-g", *limited(
        "-l 0 -v 15000", build("steps.c"), "work=40"), unprivileged=True)
    assert "ulimit" not in result.notes and sampled(result, "work", 40), result


def test_the_heaps_interval_is_lowered_or_raised():
    record("--heap-interval", "512K", *uses("sized", 1000, 0))
    assert "Lower psrun --heap-interval; 1 makes" in report("heap.xml").notes
    record(*EXACT, *uses("sized", 1000, 0))
    assert "heap is small" not in report("heap.xml").notes and by_leaf("leaked")["hold"] == 4000000
    record("--heap-interval", "512K", *uses("sized", 0, 100000))
    assert "slows allocation" not in report("heap.xml").notes and by_leaf("allocations")["churn"]


def test_an_allocator_is_linked_as_a_shared_library():
    allocator = build("heap/own_malloc.c", "-fno-builtin", "-shared", "-fPIC", "-Dmain=unused",
                      name="liballocator.so")
    run("gcc", "-xc", "-", "-xnone", allocator, input=f"""
        #include <stdlib.h>
        void *volatile kept;
        int main(void) {{ kept = malloc({MB}); }}""")
    record(*EXACT, "./a.out")
    assert "malloc of its own" not in report("heap.xml").notes and by_leaf("leaked")["main"] == MB


def test_a_matching_debug_file_serves_beside_one_that_does_not_match():
    original = names_program()
    os.mkdir("right")
    run("objcopy", "--only-keep-debug", original, "right/lean.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=right/lean.debug", original, "lean")
    run("objcopy", "--only-keep-debug", names_program("-O0"), "lean.debug")
    document = sample_each("lean", addresses_of(original, {"hidden"}), original)
    assert "Give the matching one with --search-path" in summary(document).notes
    result = summary("--search-path", "right", document)
    assert "does not match" not in result.notes and set(result.files) == {str(SOURCES / "first.c")}


def test_an_unpacked_debug_package():
    """The distribution's folder is one in a mount namespace of the test's own."""
    original = names_program()
    build_id = Image.binary(original).build_id
    debug = Path("usr/lib/debug/.build-id", build_id[:2], f"{build_id[2:]}.debug")
    debug.parent.mkdir(parents=True)
    run("objcopy", "--only-keep-debug", original, debug)
    os.mkdir("installed")
    run("strip", "-o", "installed/tool", original)
    Document().add(Image("/usr/libexec/tool", build_id=build_id).at(
        Image.binary(original).at("hidden").address), 100).write("a.xml")
    inside = "unshare", "-rm", "sh", "-c", 'mount --bind installed /usr/libexec && exec "$@"', "sh"
    if run(*inside, "true", status=None).returncode:
        pytest.skip("mount namespaces are refused")
    assert "or unpack it and give its usr/lib/debug" in Report(
        run(*inside, "psprocess", "a.xml").stdout).notes
    result = Report(run(*inside, "psprocess", "--search-path", "usr/lib/debug", "a.xml").stdout)
    assert result.notes == "" and result.files == {str(SOURCES / "first.c"): 100}


def test_debug_sections_are_decompressed_where_they_were_built():
    original = names_program("-gz=zlib")
    program = strangely_compressed(original)
    document = sample_each(program, addresses_of(original, {"hidden"}), original)
    assert "objcopy --decompress-debug-sections" in summary(document).notes
    run("objcopy", "--decompress-debug-sections", original, program)
    result = summary(document)
    assert "compressed" not in result.notes and set(result.files) == {str(SOURCES / "first.c")}


def test_the_thread_that_opened_a_region_is_kept():
    path = parallel.write("a.xml", [{"solve GOMP_parallel body": 1000},
                                    {f"{parallel.WORKER} body": 1000}])
    assert "keep that thread if you give --only" in report("--only", "thread=1", path).notes
    assert "OpenMP workers" not in report(path).notes
    assert "solve" not in report("--format", "folded", "--only", "thread=1", path).text
    assert all("solve" in line for line in run("psprocess", "--format", "folded",
                                               path).stdout.splitlines())


def test_a_function_in_assembly_gets_a_size():
    def sampled_in(size):
        run("gcc", "-shared", "-nostdlib", "-xassembler", "-o", "a.so", "-", input=f"""
            .globl kernel
            .type kernel, %function
            kernel: .zero 4
            .size kernel, 4
            .zero 60
            {size}
            .globl after
            after: .zero 4""")
        return summary(sample_each("a.so", [Image.binary("a.so").symbols["kernel"][0] + 32]))
    assert "give functions a .size" in sampled_in("").notes
    result = sampled_in(".size kernel, . - kernel")
    assert ".size" not in result.notes and result.functions == {"kernel": 1}


def test_a_build_id_has_a_binary_checked():
    for flag, is_unverified in [("none", True), ("sha1", False)]:
        program = copy_of(names_program(f"-Wl,--build-id={flag}"))
        document = sample_each(program, addresses_of(program, {"hidden"}))
        os.utime(program, (1, 1))
        result = summary("-e", program, document)
        assert ("Link with -Wl,--build-id" in result.notes) == is_unverified
        assert set(result.functions) == {"hidden"}


def test_stacks_give_hidden_functions_to_their_callers():
    code = Image.named("[solver]", "main", "relax")
    for stack, owner in [((), "relax"), ([code.at("main")], "main")]:
        Document().add(code.at("relax"), 200, stack=stack).write("a.xml")
        result = report("--hide", "relax", "a.xml")
        assert ("With psrun -g they would go" in result.notes) == (not stack)
        assert result.functions == {owner: 200}


def test_the_gate_judges_functions_once_both_sides_have_symbols():
    program = copy_of(names_program())
    image = Image.binary(program)
    Document().add(image.at("hidden"), 500).add(image.at("main"), 1000).write("base.xml")
    os.renames(program, "away/program")
    gate = "--diff", "base.xml", flat("new.xml", dict(hidden=1000, main=500)), "--fail-above", 5
    assert "Give both sides binaries with symbols" in report(*gate).notes
    result = run("psprocess", *gate, "--search-path", "away", status=3)
    assert "hidden: cpu-clock grew" in result.stderr and "only have moved" not in result.stdout


def test_weak_scaling_is_asked_for():
    jobs = [parallel.job(f"n{size}", [{"relax": 4000}] * size, wall=4) for size in (2, 4)]
    assert "add --weak" in report("--scaling", *jobs).notes
    assert "--weak" not in report("--scaling", "--weak", *jobs).notes
    assert parallel.figures("scaling", "--scaling", "--weak", *jobs)["4 ranks"]["efficiency"] == 1
