"""What the fuzzer generates for `blocks`, and how far an answer may differ from the reference's."""

import re
from collections.abc import Collection
from copy import deepcopy
from random import Random
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step
from entitykit.fuzz.strategies import sources
from entitykit.profiles.blocks.fuzzing import generators as made
from entitykit.wire.messages import Outcome

_UUID = re.compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LONGEST_SPELLED_OUT = 1000


def scripts(capabilities: Collection[str], strict: bool) -> st.SearchStrategy[list[Step]]:
    def script(setting: Random, actions: list[Random]) -> list[Step]:
        # For each id that the reference makes, `expectations` enters here the template that gives the target's.
        references: dict[str, str] = {}
        return [{**step, "references": references} for step in made.script(capabilities, strict, setting, actions)]

    return st.builds(script, st.integers(0, 2**16).map(Random), sources(24))


def expectations(step: Step, outcome: Outcome, strict: bool) -> list[Step]:
    call = dict(step)
    references = call.pop("references")
    if "error" in outcome:
        return [{**call, "expect": _refusal(outcome["error"]["code"])}]
    result = deepcopy(outcome["result"])  # Later steps still read the original.
    if step["call"] == "identity_propose":
        for event in result["events"]:
            references[event["data"]["version_id"]] = f"${{{step['save']}.events.0.data.version_id}}"
        result = {**result, "text": _tool_text(result["text"], references, strict)}
    elif isinstance(result, dict) and result.get("version"):
        if (version_id := result["version"]["version_id"]) not in references:
            references[version_id] = f"${{{step['save']}.version.version_id}}"
            result["version"]["version_id"] = {"$regex": _UUID.pattern}
        if step["call"] == "blocks.consent" and not strict:
            del result["events"][0]["data"]["user_id"]
    return [{**call, "expect": {"result": _pattern(result, references)}}]


def _refusal(code: str) -> dict[str, Any]:
    refusal = {"error": {"code": code, "events": []}}
    if code != "bad_consenter":
        return refusal
    # The version may be unfit too, and either fault may be the one reported.
    return {"$oneOf": [refusal, {"error": {"code": "out_of_date"}}, {"result": {"$has": {"version": None}}}]}


def _tool_text(text: str, references: dict[str, str], strict: bool) -> dict[str, Any]:
    if "Unknown block_key" in text:
        return {"$contains": "Unknown block_key"}
    cites = {"$contains": f"[version:{_pattern(_UUID.findall(text)[0], references)}]"}
    if opening := re.match("Proposed|Updated", text):
        return {"$allOf": [{"$regex": f"{opening[0]}.*"}, cites]}
    return {"$allOf": [{"$not": {"$regex": "(Proposed|Updated).*"}}, cites]} if strict else {"$type": "string"}


def _pattern(value: Any, references: dict[str, str]) -> Any:
    """`value` with the target's ids for the reference's, any times but the given ones, and room for more fields."""
    if isinstance(value, str):
        return _text_pattern(value, references)
    if isinstance(value, list):
        return [_pattern(item, references) for item in value]
    if not isinstance(value, dict) or next(iter(value)).startswith("$"):
        return value
    known = (name for name in value if not name.startswith("date_") or value[name].startswith(made.PAST))
    return {"$has": {name: _pattern(value[name], references) for name in known}}


def _text_pattern(text: str, references: dict[str, str]) -> Any:
    if text.startswith(made.PAST):
        return {"$regex": f"{text[:19]}.*"}
    if len(text) > _LONGEST_SPELLED_OUT:  # So long a text is generated as one character, repeated.
        return {"$repeat": [text[0], len(text)]}
    return _UUID.sub(lambda found: references.get(found[0], found[0]), text)
