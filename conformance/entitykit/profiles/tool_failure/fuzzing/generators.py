"""Generated return values, result rows and limits, none of which the spec leaves unspecified."""

import json
from typing import Any

from hypothesis import strategies as st

from entitykit.fuzz.strategies import awkward_text

NOT_FINITE = ['{"ok": false, "score": NaN}', '{"ok": false, "score": 1e999}']

_PADDING = st.sampled_from(["", " ", "\n", "\v", "\x85", "\u3000", "\ufeff", "\u200b"])
_NO_SEPARATORS = dict.fromkeys(range(0x1C, 0x20))  # Only TF-SEPARATORS says that these are trimmed.
_STARTS = ["Error:", "error:", "Error", "\u274c", "\U0001f6ab", "\u23f0", "\u26a0", "\u274c\ufe0f", "x"]
_EMPTY: list[Any] = [None, False, 0, "", [], {}]
_NEAR_JSON = ['{"ok": false} x', "{'ok': false}", '{"ok": false,}', '{"error": "a\nb"}']


def _padded(texts: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
    return st.tuples(_PADDING, texts, _PADDING).map("".join)


words = _padded(awkward_text().map(lambda text: text.translate(_NO_SEPARATORS)))
long_words = st.builds(str.__mul__, st.sampled_from(["x", "é", "😀", "a "]), st.sampled_from([3, 400, 1001, 2500]))


def _containers(strict: bool) -> st.SearchStrategy[Any]:
    keys = st.sampled_from(["z", "a", "B", "é", *["10", "9"] * strict])
    leaves = st.sampled_from([*_EMPTY, True, 7, 0.25]) | awkward_text()
    members = leaves | st.dictionaries(keys, leaves, max_size=2)
    return st.dictionaries(keys, members, max_size=3) | st.lists(members, max_size=2)


def _reports(strict: bool) -> st.SearchStrategy[dict[str, Any]]:
    """Objects that may report a failure. Unless `strict`, a reason is a text, and a message has a failure beside it."""
    reasons = st.sampled_from(_EMPTY) | words | st.sampled_from(["x", " ", "Error: x"])
    if strict:
        reasons |= st.sampled_from([True, 404, ["é", None], {"code": 1, "at": "x"}])
    flags = st.sampled_from([True, False, 0, None, "false"])
    hints = _padded(st.sampled_from(["error", "ERROR", "errors", "ok"])) | st.sampled_from([None, ["error"]])
    others = {"error": reasons, "data": st.just({"ok": False}) | _containers(strict), "token": st.just("sk-example")}
    signs = {"success": flags, "ok": flags, "status_hint": hints, **others, **({"message": reasons} if strict else {})}
    return st.one_of(
        st.sampled_from(list(signs)).flatmap(lambda key: st.fixed_dictionaries({key: signs[key]})),
        st.fixed_dictionaries({}, optional=signs),
        st.fixed_dictionaries({"ok": st.just(False), "message": reasons}, optional=others),
    )


def texts(strict: bool) -> st.SearchStrategy[str]:
    return st.one_of(
        _padded(st.lists(st.sampled_from([*_STARTS, " ", "\n"]), min_size=1, max_size=4).map("".join)),
        st.builds("{}{}".format, st.sampled_from(_STARTS), words | st.just('{"ok": false}')),
        _padded(_reports(strict).map(json.dumps)),
        st.sampled_from(_NEAR_JSON),
    )


def edge_values(strict: bool) -> st.SearchStrategy[Any]:
    """Return values with one feature each, on or just beside the line between success and failure."""
    members = [*_EMPTY, "x", "false", "error", " Error ", "errors"]
    odd = [{"error": {"code": 1}}, {"error": ["a"]}, {"message": "x"}] * strict
    objects = [{key: value} for key in ("success", "ok", "status_hint", "error") for value in members]
    return st.sampled_from([*objects, *odd]) | st.sampled_from([f"{start} x" for start in _STARTS] + _NEAR_JSON)


def scripts(strict: bool, native: bool = False) -> st.SearchStrategy[dict[str, Any]]:
    """What one tool does."""
    no_objects = [[{"ok": False}], '[{"ok": false}]', '"Error:"']
    others = st.sampled_from([*NOT_FINITE * strict, *no_objects, {"ok": False, "page": "x" * 5000}, *_EMPTY])
    natives = [{"returns_record": {"hits": [1]}}, {"returns_path": "a/b"}] * native
    kinds = edge_values(strict), _reports(strict), texts(strict), others
    return st.one_of(
        *(st.fixed_dictionaries({"returns": values}) for values in kinds),
        st.fixed_dictionaries({"raises": words | st.just("Error: x")}) | st.sampled_from([{"raises": ""}, *natives]),
    )


def arguments(strict: bool) -> st.SearchStrategy[dict[str, Any]]:
    objects = _containers(strict).map(lambda value: value if isinstance(value, dict) else {"q": value})
    return objects | st.just({"😀": 1, "\uff5e": 2})  # UTF-16 sorts these two the other way round.


def outputs(strict: bool) -> st.SearchStrategy[Any]:
    return st.sampled_from([None, 7, '{"a":1}']) | words | long_words | _containers(strict)


def rows(outputs: st.SearchStrategy[Any]) -> st.SearchStrategy[dict[str, Any]]:
    row = st.fixed_dictionaries(
        {
            "call_id": st.sampled_from(["c1", "c2", ""]),
            "runtime_call_id": st.sampled_from([None, "rt-1"]),
            "name": st.sampled_from(["a", " a\n", " "]),
            "success": st.booleans(),
            "output": outputs,
            "error": st.sampled_from([None, "", " ", "quota", " quota\n"]),
        }
    )
    return row.filter(lambda row: row["error"] != " " or isinstance(row["output"], (dict, list)))


_ODD_LIMITS = st.sampled_from(["2", 2.9, 0.9, 0, -1, True, None, "", "2px", "2.5", [2]])
# From 326 to 329 the marker moves from on top of the limit to inside it.
max_chars = st.integers(1, 12) | st.sampled_from([*range(326, 330), 400, 1000]) | _ODD_LIMITS
limits = st.fixed_dictionaries(
    {}, optional={"agent_observation_max_chars": max_chars, "max_tool_observations": st.integers(1, 3) | _ODD_LIMITS}
)
