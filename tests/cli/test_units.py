"""Runs the cmocka programs, and replays the inputs that fuzzing found."""
import pytest

from harness import BUILD, DATA, ROOT, run


def programs(kind):
    sources = sorted((ROOT / "tests" / kind).glob("*/*.c"))
    return [pytest.param(BUILD / source.relative_to(ROOT).with_suffix(""),
                         id=f"{source.parent.name}/{source.stem}") for source in sources]


@pytest.mark.parametrize("program", programs("unit"))
def test_unit(program):
    result = run(program, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[  PASSED  ]" in result.stdout + result.stderr


@pytest.mark.parametrize("program", programs("fuzz"))
def test_fuzz_inputs(program):
    inputs = sorted((DATA / "fuzz" / program.name).glob("*"))
    assert inputs
    run(program, *inputs)
