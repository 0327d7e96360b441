"""`entitykit check-store`, on stores as their authors write them."""

import sys
import textwrap

import pytest

from harness.support import entitykit

PRELUDE = """\
import os, time
from entitykit_ref.run_store import *

def factory(directory):
    return Store(SqliteDatabase(directory / "runs.sqlite3"))
"""


@pytest.fixture
def check(tmp_path):
    def run(source, *options, cases=(), factory="mine:factory"):
        (tmp_path / "mine.py").write_text(PRELUDE + textwrap.dedent(source))
        selected = [word for case in cases for word in ("--case", f"run-store/{case}")]
        return entitykit("check-store", *filter(None, [factory]), *options, *selected, cwd=tmp_path)

    return run


def verdicts(run):
    return {verdict["name"]: verdict["status"] for verdict in run.report["verdicts"]}


def capabilities(run):
    return set(run.report["implementation"]["profiles"]["run-store"])


def test_a_wrapper_that_forwards_is_blamed_only_where_the_runtime_refuses_it(check):
    source = """
        class Store:
            def __init__(self, db):
                self.inner = SqliteRunStore(db)

            def __getattr__(self, name):
                return getattr(self.inner, name)
    """
    assert check(source, cases=["declared-methods"]).code == (sys.version_info >= (3, 12))


@pytest.mark.slow
def test_a_column_that_always_says_chat_is_the_first_thing_on_the_screen(check):
    run = check("""
        class Store(SqliteRunStore):
            def list_run_index(self, **filters):
                return [{**row, "session_kind": "chat"} for row in super().list_run_index(**filters)]
    """)
    first_screen = " ".join(" ".join(run.output.splitlines()[:24]).split())
    assert run.code == 1
    assert "1. FAILED RS-SESSION-KIND" in first_screen and "derived from `vars._meta`" in first_screen
    assert verdicts(run) == {
        **dict.fromkeys(["chats", "scheduler"], "safe"),
        **dict.fromkeys(["discussions", "automations", "offloading wrapper"], "unsafe"),
    }


@pytest.mark.slow
def test_a_store_without_optional_methods_passes_and_is_told_the_cost(check):
    run = check("""
        class Base(SqliteRunStore):
            def list_children(self, *, parent_run_id, status=None):
                raise NotImplementedError

        class Store(Base):
            session_kinds = None
    """)
    assert run.code == 0 and run.blamed("warned") == {"RS-KINDS-OFFERED"}
    assert "The scheduler refuses the store" in run.words and "under the offloading wrapper" in run.words
    assert verdicts(run) == {
        **dict.fromkeys(["chats", "discussions"], "safe"),
        **dict.fromkeys(["automations", "scheduler", "offloading wrapper"], "unsupported"),
    }


@pytest.mark.slow
def test_a_store_with_session_kinds_and_no_columns_is_safe_for_chats(check):
    run = check("""
        class Store(SqliteRunStore):
            def list_run_index(self, *, status=None, workflow_id=None, session_id=None, root_only=False, limit=100,
                               oldest_first=False):
                rows = super().list_run_index(status=status, workflow_id=workflow_id, session_id=session_id,
                                              root_only=root_only, limit=limit, oldest_first=oldest_first)
                return [{key: row[key] for key in row.keys() - automation_index_fields({})} for row in rows]
    """)
    assert (verdicts(run)["chats"], verdicts(run)["discussions"]) == ("safe", "unsafe")
    assert "lacks the keywords automation_id, role, session_kind" in run.words and "RS-CREATE" not in run.blamed()


@pytest.mark.slow
def test_a_store_whose_index_never_moves_a_run_is_safe(check):
    run = check("""
        class Store(SqliteRunStore):
            def save(self, run):
                places = "workflow_id, session_id, parent_run_id"
                first = self._db.read(f"SELECT {places} FROM runs WHERE run_id = ?", [run.run_id])
                super().save(run)
                for place in first:
                    self._db.write(f"UPDATE runs SET ({places}) = (?, ?, ?) WHERE run_id = ?", [*place, run.run_id])
    """)
    assert run.code == 0 and run.blamed("warned") == {"RS-MOVED"} and set(verdicts(run).values()) == {"safe"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "broken", "sound"), [("list_runs", "waiting", "indexed"), ("list_run_index", "indexed", "waiting")]
)
def test_a_cap_on_one_listing_does_not_hide_the_others(check, method, broken, sound):
    source = f"class Store(SqliteRunStore):\n def {method}(self, **given): return super().{method}(**given)[:100]"
    run = check(source, cases=["thousands*"])
    assert run.ids("failed") == ["run-store/thousands", f"run-store/thousands-{broken}"]
    assert run.ids("passed") == [f"run-store/thousands-{sound}"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "unsafe"),
    [
        ("delete(self, run_id): super().delete(run_id)", set()),
        (
            "session_kinds(self, session_id): return super().session_kinds(session_id) - {'discussion'}",
            {"discussions", "offloading wrapper"},
        ),
        (
            "list_run_index(self, role=None, **rest): return super().list_run_index(role=role and [str(role)], **rest)",
            {"automations", "offloading wrapper"},
        ),
    ],
    ids=["delete answers nothing", "no kind is a discussion", "one role at a time"],
)
def test_a_narrow_fault_lowers_only_its_own_verdicts(check, method, unsafe):
    cases = ["*delete*", "kinds*", "no-false-discussion", "filter-set", "members", "sequence"]
    run = check(f"class Store(SqliteRunStore):\n def {method}", cases=cases)
    assert run.code == 1 and {name for name, status in verdicts(run).items() if status == "unsafe"} == unsafe


OWN_CONFLICT = """
{first}

class Own(ValueError):
    reason_code = "identity_conflict"

class Store(SqliteRunStore):
    def create_if_absent(self, run):
        try:
            return super().create_if_absent(run)
        except RunIdentityConflict as error:
            own = Own()
            own.field = error.field
            raise own from None
"""


def test_a_conflict_class_of_its_own_fails_from_spec_1_2_on(check):
    source, cases = OWN_CONFLICT.format(first=""), ["conflict", "conflict-c*"]
    assert check(source, cases=cases).blamed() == {"RS-CONFLICT-CLASS"}
    assert check(source, "--spec-version", "1.1", cases=["conflict*"]).code == 0


def test_a_store_that_falls_back_on_its_own_class_is_not_blamed_without_the_runtime(check):
    source = OWN_CONFLICT.format(first="try: import abstractruntime\nexcept ImportError: pass")
    run = check(source, cases=["conflict*"])
    assert run.code == 0 and run.ids("skipped") == ["run-store/conflict-class"]


@pytest.mark.slow
def test_a_ledger_alone_gets_only_its_own_verdict(check):
    run = check("", "--ledger", "entitykit_ref.run_store:open_ledger", factory=None)
    assert run.code == 0 and verdicts(run) == {"ledger": "safe"}
    assert "`attribution`" not in run.words and "`helpers`" not in run.words


def test_a_wrapper_has_what_its_inner_store_has_but_must_have_session_kinds(check):
    source = """
        class Store(SqliteRunStore):
            def latest_occurrence_row(self, automation_id):
                return object().latest_occurrence_row(automation_id)

            def session_kinds(self, session_id):
                return object().session_kinds(session_id)

            def delete(self, run_id):
                return object().misspelt
    """
    run = check(source, cases=["kinds-chat"])
    assert capabilities(run) & {"latest_occurrence_row", "session_kinds", "delete"} == {"session_kinds", "delete"}
    assert run.code == 1


def test_a_volatile_store_is_never_reopened(check):
    source = """
        import tempfile
        def factory(directory):
            return open_run_store(tempfile.mkdtemp(dir=directory))
    """
    cases = ["reopen/plain", "round-trip/plain"]
    volatile = check(source, "--volatile", cases=cases)
    assert (volatile.ids("passed"), volatile.ids("skipped")) == (
        ["run-store/round-trip/plain"],
        ["run-store/reopen/plain"],
    )
    run = check(source, cases=cases)
    assert run.blamed() == {"RS-DURABLE"} and "--volatile" in run.words


@pytest.mark.parametrize(
    ("factory", "source", "cause"),
    [
        ("mine", "", "is not MODULE:FACTORY"),
        ("nobody:factory", "", "no such module: nobody"),
        ("mine:other", "", "module mine has no `other`"),
        ("mine:factory", "import no_such_driver", "No module named 'no_such_driver'"),
        ("mine:factory", "def factory(directory): raise OSError('no server')", "raised OSError: no server"),
        ("mine:factory", "def factory(directory): pass", "returned None"),
        (
            "mine:factory",
            "class Store(SqliteRunStore):\n def save(self, run): import lazy_driver",
            "lacks a dependency",
        ),
    ],
)
def test_a_store_that_cannot_be_opened_gets_no_verdict(check, factory, source, cause):
    run = check(source, factory=factory)
    assert run.code == 2 and cause in run.words and run.report is None


def test_a_store_with_no_methods_fails(check):
    run = check("def factory(directory): return object()", cases=["round-trip/plain"])
    assert run.code == 1 and "object has no save()" in run.words


def test_a_run_of_plain_dicts_is_named(check):
    source = "class Store(SqliteRunStore):\n def load(self, run_id): return vars(super().load(run_id))"
    assert "came back as dict, and the runtime needs a RunState" in check(source, cases=["round-trip/plain"]).words


@pytest.mark.parametrize("method", ["save", "list_runs"])
def test_a_store_that_hangs_ends_in_a_named_timeout(check, method):
    source = f"class Store(SqliteRunStore):\n def {method}(self, *arguments, **keywords): time.sleep(600)"
    run = check(source, "--timeout", "4", cases=["list-runs/all"])
    assert run.code == 1 and f"timeout: no reply to `store.{method}`" in run.words


def test_the_objects_of_earlier_cases_are_let_go(check):
    source = """
        import weakref
        alive = weakref.WeakSet()

        class Store(SqliteRunStore):
            def __init__(self, database):
                super().__init__(database)
                self.cycle = self
                alive.add(self)
                assert len(alive) <= 3
    """
    assert check(source, cases=["reopen", "round-trip"]).code == 0
