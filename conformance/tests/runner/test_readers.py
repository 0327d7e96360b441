"""Any bytes give a result or the documented error, in the runner's own readers."""

import json
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from entitykit.cases import loading
from entitykit.cases.matching import OPERATORS
from entitykit.cases.templates import BadCase
from entitykit.cases.trial import Failure, Trial
from entitykit.errors import CannotRun
from entitykit.runner.baseline import Baseline
from entitykit.runner.selection import Selection
from entitykit.wire import target
from entitykit.wire.messages import AdapterFault, read_reply
from entitykit.wire.pool import Pool

quick = settings(
    max_examples=200, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

words = st.sampled_from(
    [
        *sorted(OPERATORS),
        "$from",
        "$raw",
        "$repeat",
        "$join",
        "$literal",
        "${a}",
        "${a.b}",
        "${absent}",
        "a",
        "\ud800",
        "(",
    ]
) | st.sampled_from(["result", "error", "data", "code", "json", "jsonl", "base64", "appended", "text", "size", "dir"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=2),
    max_leaves=8,
)


def documents(**members):
    return st.binary() | st.fixed_dictionaries(members).map(lambda value: json.dumps(value).encode())


@quick
@given(documents(jsonrpc=st.just("2.0"), id=st.just(1), error=values) | values.map(lambda v: json.dumps(v).encode()))
def test_protocol_lines(line):
    with suppress(AdapterFault):
        assert set(read_reply(line, 1, "m")) <= {"result", "error", "crash"}


@quick
@given(documents(format=st.just(1), known_failures=st.lists(st.fixed_dictionaries({"case": words, "reason": values}))))
def test_baselines(tmp_path, content):
    (tmp_path / "baseline.json").write_bytes(content)
    with suppress(CannotRun):
        baseline = Baseline.read(tmp_path / "baseline.json")
        assert baseline.unmatched(Selection(), ["identity"]) == baseline.entries


steps = st.one_of(
    st.fixed_dictionaries({"call": st.just("parse_identity_ref"), "params": st.fixed_dictionaries({"text": values})}),
    st.fixed_dictionaries(
        {"call": st.just("identity_ref"), "params": st.just({"subject": "a:b", "rev": 1}), "expect": values}
    ),
    st.fixed_dictionaries({"write": st.dictionaries(words, values)}),
    st.fixed_dictionaries({"files": st.dictionaries(words, values)}),
    st.just({"do": "a"}),
)
cases = st.fixed_dictionaries(
    {"id": st.just("x"), "title": st.just("X"), "steps": st.lists(steps, min_size=1, max_size=3)},
    optional={"rows": st.just("a") | values},
)


def test_case_files(tmp_path):
    members = {"format": st.just(1), "profile": st.just("identity"), "values": st.fixed_dictionaries({"a": values})}
    ran = []

    @quick
    @given(documents(**members, cases=st.lists(cases, min_size=1, max_size=1)))
    def run(content):
        (tmp_path / "cases.json").write_bytes(content)
        with suppress(CannotRun, BadCase, Failure, AdapterFault), Trial(pool, "identity") as trial:
            for case in loading.from_user([tmp_path]):
                ran.append(case.id)
                case.run(trial)

    with Pool(target.reference(), ["identity"]) as pool:
        run()
    assert len(ran) > 20
