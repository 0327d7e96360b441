"""Speed is reported as ratios from one run. Run with `pytest conformance/benchmarks`; nothing here gates CI."""

import pytest

from harness.timing import best_seconds

_FIGURES = []


@pytest.fixture
def figure(request, benchmark):
    """Record one line for the summary."""

    def record(text):
        benchmark.extra_info.setdefault("figures", []).append(text)
        _FIGURES.append(f"{request.node.path.stem.removeprefix('test_')} {request.node.name}: {text}")

    return record


@pytest.fixture
def seconds(benchmark):
    """Benchmark a function, and give its best time."""

    def measure(function, rounds=5):
        benchmark.pedantic(function, rounds=rounds)
        return benchmark.stats.stats.min

    return measure


@pytest.fixture
def against(seconds, figure):
    """How many times faster `function` is than `baseline`."""

    def measure(function, baseline, goal, rounds=3):
        ours, theirs = seconds(function, rounds), best_seconds(baseline, rounds)
        figure(f"{ours * 1000:,.2f} ms against {theirs * 1000:,.1f} ms, {theirs / ours:,.1f}x faster (goal {goal}x)")

    return measure


@pytest.fixture
def growth(seconds, figure):
    """What ten times the input costs. `prepare(size)` builds an input and gives the function to time."""

    def measure(prepare, size, rounds=5):
        small = best_seconds(prepare(size), rounds)
        large = seconds(prepare(10 * size), rounds)
        figure(f"{small * 1000:,.3f} ms at {size:,}, {large * 1000:,.3f} ms at {10 * size:,} ({large / small:.1f}x)")

    return measure


def pytest_terminal_summary(terminalreporter):
    if _FIGURES:
        terminalreporter.section("figures")
        for line in _FIGURES:
            terminalreporter.line(line)
