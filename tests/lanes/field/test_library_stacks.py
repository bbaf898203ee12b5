"""Whole stacks in the assembly of Debian's numerical and media libraries, and no wrong one."""
import math
import os
import platform
import random
import re
from pathlib import Path

import pytest

from harness import BUILD, build, require, run
from stored_stacks import folded, stacks_in, through

HERE = Path(__file__).parent
BLAS = ("daxpy ddot dnrm2 idamax scopy dgemv zgemv dsymv sgemm zgemm cgemm dgemm dtrmm "
        "dtrsm").split()
# OpenBLAS's kernels, and the feature that each needs.
CORES = dict(Prescott="pni", Nehalem="sse4_2", Sandybridge="avx", Haswell="avx2",
             SkylakeX="avx512vl")
# By their folders, since the plain name goes to the threaded one wherever that is installed.
SERIAL_OPENBLAS = "openblas-serial/libopenblas.so.0"
THREADED_OPENBLAS = "openblas-pthread/libopenblas.so.0"
WIDTH, HEIGHT = 352, 288

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the Arm lane has its own")


def numerical(library, milliseconds, *routines):
    path = next(Path("/usr/lib").glob(f"{platform.machine()}-*/{library}"), None)
    if not path:
        pytest.skip(f"{library} is not installed")
    return build(HERE / "numerical.c", "-rdynamic", "-ldl"), path, milliseconds, *routines


def on_core(core):
    if CORES[core] not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU cannot run the kernels for {core}")
    return {"OPENBLAS_CORETYPE": core, "OPENBLAS_NUM_THREADS": "1"}


def assert_whole(library):
    inside = [stack for stack in stacks_in("stacks.xml") if library in stack.paths[0]]
    samples = sum(stack.samples for stack in inside)
    whole = sum(stack.samples for stack in inside if not stack.cut)
    print(f"{library}: {whole} of {samples} stacks are whole")
    assert whole >= 0.99 * samples > 50


def assert_each_step_agrees(*command, **options):
    said = run(BUILD / "tests/unit/psrun/single_step", 50, *command, **options).stdout
    assert re.search(r" ruleless [1-9]\d* cut \d+ wrong 0$", said, re.M), said


def assert_known_paths(stacks):
    """A routine is called by the function that is named after it, and its kernels by a driver."""
    for stack in stacks:
        path = ";".join(stack)
        if stack[0] == "_start" and re.search(r"_(k|kernel\w*|[io][nt]copy)_[A-Z]+$", path):
            assert re.search(r";main;use_(\w+);call;(\1_;|\1_k_)", path), path
            assert "_kernel" not in stack[-1] or not stack[-2].endswith("mm_"), path


@pytest.mark.parametrize("core", CORES)
def test_openblas(needs, core):
    needs("--class", "perf")
    stacks = folded("--class", "perf", *numerical(SERIAL_OPENBLAS, 30, *BLAS), env=on_core(core))
    assert_whole("libopenblas")
    assert_known_paths(stacks)
    assert through(stacks, "main", "use_dgemm", "dgemm_", f"dgemm_kernel_{core.upper()}")


def test_openblas_for_an_ordinary_user(sampler, needs):
    needs("--class", sampler, unprivileged=True)
    stacks = folded("--class", sampler, *numerical(SERIAL_OPENBLAS, 30, *BLAS),
                    env=on_core("Haswell"), unprivileged=True)
    assert_whole("libopenblas")
    assert_known_paths(stacks)


@pytest.mark.parametrize("unprivileged", [False, True])
def test_threaded_openblas(needs, unprivileged):
    """Its threads' large frames have pages that nothing touches, from their first call on."""
    needs("--class", "perf", unprivileged=unprivileged)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("OpenBLAS starts no more threads than there are CPUs")
    stacks = folded("--class", "perf",
                    *numerical(THREADED_OPENBLAS, 150, "dgemm", "zgemm", "dtrsm"),
                    env={**on_core("Haswell"), "OPENBLAS_NUM_THREADS": "2"},
                    unprivileged=unprivileged)
    assert_whole("libopenblas")
    assert through(stacks, "main", "use_dgemm", "dgemm_kernel_HASWELL")
    assert through(stacks, "start_thread", "dgemm_kernel_HASWELL")


def test_openblas_step_by_step():
    assert_each_step_agrees(*numerical(SERIAL_OPENBLAS, 3, *BLAS * 20), env=on_core("Haswell"))


@pytest.mark.parametrize("library, routines", [
    ("libblis.so.4", BLAS), ("libfftw3.so.3", ["fft"]), ("libgmp.so.10", ["multiply", "square"])],
    ids=["BLIS", "FFTW", "GMP"])
def test_other_numerical_libraries(library, routines):
    stacks = folded(*numerical(library, 350 // len(routines), *routines))
    assert_whole(library)
    used = sum(through(stacks, "_start", "main", f"use_{routine}") for routine in routines)
    assert used >= 0.9 * stacks.total()


def picture(width, height):
    """Waves, with squares of noise."""
    noise = random.Random(1)
    return bytes(int(128 + 60 * math.sin(x / 9) * math.cos(y / 13)
                     + noise.uniform(-20, 20) * ((x // 40 + y // 40) % 2))
                 for y in range(height) for x in range(width))


def write_video():
    """Three bands of the picture move at different speeds."""
    whole = picture(WIDTH + 50, HEIGHT + 10)
    with open("in.y4m", "wb") as video:
        video.write(b"YUV4MPEG2 W%d H%d F30:1 Ip C420jpeg\n" % (WIDTH, HEIGHT))
        for n in range(10):
            starts = ((y + n) * (WIDTH + 50) + n * (1 + y // 100) for y in range(HEIGHT))
            luma = b"".join(whole[start:start + WIDTH] for start in starts)
            video.write(b"FRAME\n" + luma + luma[::4] + luma[1::4])


def test_x264(needs):
    """Its stacks are the longest of these."""
    needs("--class", "perf")
    require("x264")
    write_video()
    command = "x264", "--quiet", "--threads", 1, "--preset", "placebo", "-o", "out.264", "in.y4m"
    folded("--class", "perf", *command)
    assert_whole("x264")
    assert_each_step_agrees(*command)


def test_dav1d():
    require("aomenc", "dav1d")
    write_video()
    run("aomenc", "-q", "--cpu-used=6", "--passes=1", "--ivf", "-o", "once.ivf", "in.y4m")
    once = Path("once.ivf").read_bytes()
    Path("in.ivf").write_bytes(once[:32] + once[32:] * 60)
    command = "dav1d", "-q", "--threads", 1, "--muxer", "null", "-i", "in.ivf"
    folded(*command)
    assert_whole("libdav1d")
    assert_each_step_agrees(*command)


def test_libjpeg_turbo():
    require("cjpeg", "djpeg")
    Path("in.ppm").write_bytes(b"P6 4000 4000 255\n" + picture(1200, 100) * 400)
    folded("sh", "-c", "for turn in 1 2 3; do cjpeg in.ppm | djpeg >/dev/null; done")
    assert_whole("libjpeg")


def test_a_fiber_of_boost_context(sampler):
    if not Path("/usr/include/boost/context/fiber.hpp").exists():
        pytest.skip("Boost.Context is not installed")
    stacks = folded("--class", sampler, build(HERE / "boost_fiber.cc", "-lboost_context"))
    assert through(stacks, "in_fiber") > 0 == through(stacks, "(stack cut short)", "in_fiber")
