"""Takes a real model through idle unloads and prints what happened, as JSON. It runs where torch is installed."""

import json
import time

import psutil

from entitykit_ref.residency import IdleEngine, Relay
from entitykit_ref.residency.transformers_backend import TransformersBackend

MODEL = {"provider": "huggingface", "model": "distilbert/distilgpt2"}

client = Relay(IdleEngine({"huggingface": TransformersBackend(max_new_tokens=7)}))


def observe():
    rows = client.list_model_residency()["models"]
    return {"resident": any(row["resident"] for row in rows), "mib": psutil.Process().memory_info().rss / 2**20}


def cycle():
    """A call, which makes the mapped weights count as memory, and then a wait for the background sweeper."""
    client.set_model_idle_unload(3600)
    text = client.generate(**MODEL, prompt="The capital of France is")
    used = observe()
    client.set_model_idle_unload(0.5)
    deadline = time.monotonic() + 120
    while observe()["resident"] and time.monotonic() < deadline:
        time.sleep(0.05)
    return {"text": text, "used": used, "idle": observe()}


if __name__ == "__main__":
    print(json.dumps([cycle() for _ in range(3)]))
