"""Serves a Python starter with the least rules that use its terms and scaffolds."""

from dataclasses import asdict, is_dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

import adapter
import blocks_scaffold
import identity_write_scaffold
import residency
import run_store
import terms
import tool_failure_scaffold
from careless import carelessly
from protocol import Refusal, serve


def describe(params):
    value = params["value"]
    if not isinstance(value, str):
        return {"integer": terms.is_integer(value), "same": value}
    time, epoch = terms.parse_time(value), datetime.fromtimestamp(0, timezone.utc)
    return {
        "trimmed": len(value.strip()),
        "printable": terms.is_printable(value),
        "micros": time and (time - epoch) // timedelta(microseconds=1),
        "utc": bool(terms.parse_utc_time(value)),
    }


def recode(params):
    try:
        return terms.encode(terms.decode(params["text"].encode())).decode()
    except ValueError:
        return None


def generate(params, runtime):
    copy = runtime.backend.load(params["provider"], params["model"], {"at": runtime.now()})
    text = copy.generate(params.get("prompt"))
    copy.unload()
    return text


def emit(params, listener):
    if "refuse" in params:
        raise Refusal("conflict")
    listener("heard", {"n": 1})
    return {"version": None}


def use_tool(_, tools):
    try:
        value = tools["t"]({"n": 1})
    except BaseException as error:
        return f"raised {error}"
    return asdict(value) if is_dataclass(value) else str(value) if isinstance(value, Path) else value


def ask(_, store):
    rows = store.list_run_index and store.list_run_index(session_id="s", limit=1)
    return [store.load and store.load("r"), rows, store.session_kinds and store.session_kinds("s")]


shared, seen = {"n": 1}, []


def share(params):
    params.get("list", []).reverse()
    return shared


def number_of(_, store):
    if store not in seen:
        seen.append(store)
    return [seen.index(store), store.home]


serve(
    adapter.METHODS
    | carelessly({"share": share})
    | {
        "describe": describe,
        "recode": recode,
        "residency.generate": residency.scaffold.with_runtime(generate),
        "check": identity_write_scaffold.with_check(lambda _, check: check and check({"rev": 1})),
        "emit": blocks_scaffold.with_listener(emit),
        "use_tool": tool_failure_scaffold.with_tools(use_tool),
        "ask": run_store.scaffold.with_stand_in(ask),
        "number_of": run_store.scaffold.with_store(number_of),
    }
)
