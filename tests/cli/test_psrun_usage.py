"""psrun's command line."""
import pytest
from harness import run
from recorded import files


@pytest.mark.parametrize("arguments, words", [
    ("", "nothing to measure"),
    ("--no-such-flag true", "no-such-flag"),
    ("--class timer true", "PAPI, perf or itimer"),
    ("-e PAPI_L2_DMC true", "did you mean"),
    ("-e cpu-clock,,page-faults true", "empty item"),
    ("-e cpu-clock,CPU-CLOCK true", "named twice"),
    ("--d 1 true", "--d is ambiguous: it may be --"),
    ("-t 0 true", "1 or more"),
    ("-e cpu-clock -t 5 true", "nanoseconds"),
    ("-e cpu-clock -t 1e19 true", "too large"),
    ("-e cpu-clock -t 1e6 --rate 99 true", "give one"),
    ("-e cpu-clock -t 1e6 -t 1e6 true", "once for each event"),
    ("--rate 1e9 true", "at most 100000"),
    ("--class itimer -d all true", "--class perf"),
    ("--class itimer -e page-faults true", "page-faults"),
    ("--stack-bytes 4096 true", "needs -g"),
    ("-g --stack-bytes 70000 true", "at most 65536"),
    ("--wall -e cycles true", "takes no -e"),
    ("--count -g true", "-g is for sampling"),
    ("--count -t 5 true", "-t is for sampling"),
    ("--keep 3 true", "needs --every"),
    ("--ranks 3-1 true", "list of ranks"),
    ("--ranks 1, true", "list of ranks"),
    ("--pid ssh", "--name takes names"),
    ("--name own-name true", "take no command"),
    ("-S KILL true", "cannot be caught"),
    ("-S 999 true", "not a signal"),
    ("-C true", "needs -c"),
    ("-c missing.xml true", "missing.xml"),
    ("-f -o a.xml true", "put %p"),
    ("-p -o %p.xml true", "%t"),
    ("-F text -o a.xml true", ".txt"),
])
def test_wrong_usage_is_one_line_with_the_cause(arguments, words):
    result = run("psrun", *arguments.split(), status=125)
    assert result.stderr.startswith("psrun: ") and result.stderr.count("\n") == 1
    assert words in result.stderr
    assert (result.stdout, files()) == ("", [])


def test_options_end_at_the_command():
    assert run("psrun", "-q", "echo", "-o", "--help").stdout == "-o --help\n"
    assert run("psrun", "-q", "--", "echo", "--").stdout == "--\n"
