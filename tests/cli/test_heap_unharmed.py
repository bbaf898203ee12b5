"""The tests of unharmed programs, with --heap."""
import pytest

import harness
from test_guest_unharmed import *  # noqa: F401, F403


@pytest.fixture(autouse=True)
def with_heap(monkeypatch):
    """The short interval takes many of the programs' calls through the agent's slow path."""
    start = harness.start

    def start_with_heap(*command, **options):
        words = [each for word in command for each in
                 ([word, "--heap-interval", "256"] if word == "psrun" else [word])]
        return start(*words, **options)
    monkeypatch.setattr(harness, "start", start_with_heap)


@pytest.fixture(params=["perf", "papi"])
def sampler(request, needs):
    """The agent for the heap alone, and for both. Class itimer stands in for the other tests."""
    needs("--class", request.param)
    return request.param


@pytest.fixture
def agent_class():
    return "itimer"
