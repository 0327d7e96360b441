"""Timing for what is measured beside a benchmark, such as its baseline."""

import time


def best_seconds(function, rounds):
    def once():
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    return min(once() for _ in range(rounds))
