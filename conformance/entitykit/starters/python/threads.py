"""The protocol's `threads` method, with which the runner races calls inside this process."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from protocol import answer


def threads(params):
    start = Barrier(len(params["lanes"]))

    def run(lane):
        start.wait()
        return [answer(call["method"], call["params"]) for call in lane]

    with ThreadPoolExecutor(start.parties) as pool:
        return list(pool.map(run, params["lanes"]))
