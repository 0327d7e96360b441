"""Each form of the case language can match, and can fail."""

import json

import pytest

from entitykit.cases.files import Home
from entitykit.cases.matching import differences, matches
from entitykit.cases.templates import BadCase, MissingPart, Scope, literal
from harness.support import entitykit


def expand(template, **values):
    return Scope(values, lambda: "/home").expand(template)


@pytest.mark.parametrize(
    ("pattern", "good", "bad"),
    [
        (1, 1.0, True),
        (False, False, 0),
        ({"a": 1}, {"a": 1}, {"a": 1, "b": None}),
        ({"a": None}, {"a": None}, {}),
        ({"a": "${absent}"}, {}, {"a": None}),
        ([1, 2], [1, 2], [2, 1]),
        ([1], [1], [1, 1]),
        ([[True]], [[True]], [[1]]),
        ({"$has": {"a": 1}}, {"a": 1, "b": 2}, {"b": 2}),
        ({"$has": {}}, {}, []),
        ({"$type": "integer"}, 2, 2.0),
        ({"$type": "number"}, 2.5, True),
        ({"a": {"$type": "any"}}, {"a": None}, {}),
        ({"$oneOf": [1, 2]}, 2, 3),
        ({"$allOf": [{"$contains": "a"}, {"$not": {"$contains": "b"}}]}, "ac", "ab"),
        ({"$unordered": [{"$type": "integer"}, 1]}, [1, 2], [2, 2]),
        ({"$pluck": {"id": [1, 2]}}, [{"id": 1, "x": 0}, {"id": 2}], [{"id": 1}, {}]),
        ({"$contains": {"$has": {"a": 1}}}, [0, {"a": 1}], [{"a": 2}]),
        ({"$regex": "a.c"}, "a\nc", "abc\n"),
        ({"$between": [1, 2]}, 2, 2.01),
        ({"$near": 0.1}, 0.1 + 1e-13, 0.1 + 1e-11),
        ({"$literal": {"$type": "any"}}, {"$type": "any"}, 1),
    ],
)
def test_patterns(pattern, good, bad):
    assert matches(expand(pattern), good)
    assert not matches(expand(pattern), bad)


def test_a_difference_in_the_middle_of_a_long_text_is_shown():
    first = next(differences({"a": "x" * 5000 + "é" + "y" * 5000}, {"a": "x" * 5000 + "?" + "y" * 5000}))
    assert first.path == "a (after 5,000 equal characters)"
    assert (first.expected[:3], first.actual[:3]) == ('"éy', '"?y')


def test_builders():
    values = {"base": {"a": {"b": 1, "c": [5, 6]}, "d": 2}, "key": "a.b", "n": 2}
    template = {"$from": "base", "${key}": {"$join": [{"$repeat": ["x", "${n}"]}, "${base.a.c.1}!"]}, "d": "${absent}"}
    assert Scope(values, str).data(template) == {"a": {"b": "xx6!", "c": [5, 6]}}


@pytest.mark.parametrize("value", ["1.1", 7, True, [{"a": 1}]])
def test_only_an_object_has_parts_to_replace(value):
    template = {"$from": "base", "a": 2}
    with pytest.raises(BadCase, match="`base` is"):
        Scope({"base": value}, str).data(template)
    answered = Scope({}, str)
    answered.saved["base"] = value
    with pytest.raises(MissingPart, match="`base` is"):
        answered.data(template)


@pytest.mark.parametrize("value", ["${x}", {"$has": 1}, {"${k}": ["${v}"]}, [{"a": {"$from": "b"}}]])
def test_any_value_can_be_written_literally(value):
    assert expand(literal(value)) == value


@pytest.mark.parametrize(
    ("expected", "good", "bad"),
    [
        ("old\n", "old\n", "old"),
        ({"json": {"a": 1}}, '{"a": 1}', '{"a": 0, "a": 1}'),
        ({"jsonl": [1, 2]}, "1\r\n\n2\n", "1\n2"),
        ({"appended": [1]}, "old\n1\n", "new\n1\n"),
        ({"unchanged": True}, "old\n", "new\n"),
        (None, None, ""),
    ],
)
def test_expected_files(tmp_path, expected, good, bad):
    for content, agrees in ((good, True), (bad, False)):
        home = Home(tmp_path)
        home.write({"f": "old\n"})
        Home(tmp_path).write({"f": content})
        assert (list(home.differences({"f": expected})) == []) == agrees


@pytest.mark.parametrize("name", ["../outside", "a/../../outside", "link/outside", ".."])
def test_a_case_cannot_write_outside_its_directory(tmp_path, name):
    (tmp_path / "home").mkdir()
    with pytest.raises(BadCase, match="outside"):
        Home(tmp_path / "home").write({"link": {"link": ".."}, name: "x"})
    assert not (tmp_path / "outside").exists()


STEP = {"call": "read_identity", "params": {"home": "${home}"}, "expect": {"result": None}}


@pytest.fixture
def check(tmp_path):
    def run(case, *options, **members):
        cases = [{"id": "mine", "title": "Mine", "steps": [STEP], **case}]
        text = json.dumps({"format": 1, "profile": "identity", "cases": cases, **members}, indent=1)
        (tmp_path / "mine.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return entitykit("check", "--fixtures", tmp_path, "--case", "identity/mine", *options)

    return run


def test_a_users_case_runs_beside_ours_and_changes_the_digest(check):
    passing = check({}, "--case", "identity/read-again")
    failing = check({"steps": [{**STEP, "expect": {"result": 1}}]}, "--case", "identity/read-again")
    assert (passing.code, passing.ids("passed")) == (0, ["identity/read-again", "identity/mine"])
    assert (failing.code, failing.ids("failed")) == (1, ["identity/mine"])
    assert passing.report["cases_digest"] != failing.report["cases_digest"]


def test_a_pinned_spec_version_leaves_out_later_cases_and_rows(check):
    run = check({"rows": {"old": {}, "new": {"added": "1.10"}}}, "--spec-version", "1.0")
    assert [case["id"] for case in run.report["cases"]] == ["identity/mine/old"]


def test_of_two_variants_only_the_one_that_applies_is_listed(check):
    base = {"id": "mine", "steps": [STEP]}
    cases = [{**base, "title": "With", "needs": ["prelude"]}, {**base, "title": "Without", "unless": ["prelude"]}]
    assert [case["title"] for case in check({}, cases=cases).report["cases"]] == ["With"]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"requirements": ["ID-NOPE"]}, "unknown identity requirement `ID-NOPE`"),
        ({"needs": ["wings"]}, "unknown identity capability `wings`"),
        ({"id": "read-again"}, "2 cases have the id identity/read-again"),
        ({"added": "9.0"}, "is of spec 9.0"),
        ({"rows": "nothing"}, "name no table"),
        ({"steps": [{"call": "x", "expcet": 1}]}, "expcet"),
        ({"steps": [{"do": "s"}], "values": {"s": [{"call": "read_identity", "expcet": 1}]}}, "expcet"),
        ({"steps": [{"do": "s"}], "values": {"s": []}}, "non-empty"),
        ({"steps": [{"call": "${nobody}"}]}, "unknown name `nobody`"),
        ({"steps": [{**STEP, "expect": {"$hsa": {}}}]}, "unknown operator `$hsa`"),
        ({"steps": [{"call": "${a}"}], "values": {"a": "${a}"}}, "refer to themselves"),
        ({"steps": [{"write": {"f": {"$repeat": ["x", 10**12]}}}]}, "limit of 20,000,000"),
        ({"steps": [{"write": {".": None}}]}, "outside"),
    ],
)
@pytest.mark.slow
def test_a_faulty_case_is_named(check, case, cause):
    run = check(case)
    assert run.code == 2
    assert cause in run.words
