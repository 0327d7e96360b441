"""The language of the fault tables, and what counts as a catch."""

import ast

import pytest

from detection import mutation
from detection.editing import Beside, StaleEdit, Text, edited
from detection.faults import Corpus
from detection.patches import Fault
from entitykit.cases.matching import Difference
from entitykit.reports.model import Problem

MODULE = "entitykit_ref.blocks.anywhere"
SOURCE = '''
LIMIT = 10

class Store:
    def save(self, run, *, sync=True):
        """Says run.id, which is no code."""
        with self.lock:  # Nor is check(run).
            check(run)
            self.write("INSERT INTO runs " "VALUES (?)", {"id": run.id, "n": 1}, indent=2)
        try:
            return [row for row in self.rows] if run.old or run.new or sync else None
        except OSError:
            return LIMIT

def check(run): pass
'''


def changed(*edits, sources=None):
    return edited(sources or {MODULE: SOURCE}, edits, "blocks")[MODULE]


@pytest.mark.parametrize(
    ("edit", "present", "absent"),
    [
        (("save", "run.id", "str(OLD)"), "'id': str(run.id)", None),
        (("save", "check(run)", ""), "self.write", "  check(run)"),
        (("save", "check(run)", "OLD; OLD"), "check(run) check(run)", None),
        (("save", "indent=2", ""), "'n': 1})", "indent"),
        (("save", '"n": 1', '"m": 2, **run'), "{'id': run.id, 'm': 2, **run}", None),
        (("save", "run.new", ""), "run.old or sync", None),
        (("save", "... or sync", "not ..."), "if not (run.old or run.new) else", None),
        (("save", "with self.lock: ...", "..."), "check(run) self.write", "lock"),
        (("save", "self.write(...)", "print(..., end='')"), "indent=2, end='')", "write"),
        (("save", "except OSError: ...", "except KeyError: ..."), "except KeyError: return LIMIT", None),
        (("save", "for row in self.rows", "for row in self.rows if row"), "self.rows if row]", None),
        (("save", "... if ... else None", "(..., ...)"), "self.rows], run.old or", None),
        (("Store.save", "...", "check(None); ..."), "check(None) with", None),
        (("LIMIT", "...", "0"), "LIMIT = 0", None),
        (("save", "def save(): ...", "@staticmethod\ndef keep(): ..."), "def keep(self, run, *, sync=True)", "save"),
        (Text("save", "runs VALUES", "old VALUES"), "'INSERT INTO old VALUES (?)'", None),
        (Beside("save", "SEEN = {}"), "SEEN = {} class Store", None),
        (("save", "check(run)", "time.sleep(1)"), "import time", None),
    ],
)
def test_an_edit_changes_what_it_names(edit, present, absent):
    words = " ".join(changed(edit).split())
    assert present in words and not (absent and absent in words)
    assert changed(edit) == changed(edit, sources={MODULE: ast.unparse(ast.parse(SOURCE))})


def test_a_name_is_sought_in_the_profile_first_and_imported_from_where_it_is():
    sources = {"entitykit_ref.avatar.other": SOURCE, "entitykit_ref.text": "def trim(text): pass", MODULE: SOURCE}
    assert "from entitykit_ref.text import trim" in changed(("save", "run.id", "trim(OLD)"), sources=sources)
    with pytest.raises(StaleEdit, match="write more of its path"):
        edited(sources, [("save", "run.id", "None")])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("load", "run.id", "1"), "no `load` is defined"),
        (("save", "run.key", "1"), f"`run.key` was not found in `save` of {MODULE}"),
        (("save", "(run.key, 1)", "(1, 2)"), "was not found"),
        (("save", "run.", "1"), "was not found"),
        (("save", "run", "1"), "`run` occurs 4 times in `save`"),
        (Text("save", "UPDATE", ""), "the text 'UPDATE' was not found in `save`"),
        (("save", "run.id", "rnu.id"), "`rnu`"),
    ],
)
def test_a_stale_edit_says_what_and_where(edit, message):
    with pytest.raises(StaleEdit) as refusal:
        changed(edit)
    assert message in str(refusal.value)


MISMATCH = Problem("mismatch", "R", "", "R", [Difference("result", "1", "2")])
PROBLEMS = {
    "mismatch": MISMATCH,
    "elsewhere": Problem("mismatch", "S", "", "S"),
    "crash": Problem("crash", "KeyError: 'a'", "", "R"),
    "typo": Problem("crash", "AttributeError: no such thing", "", "R"),
    "answered typo": Problem("mismatch", "R", "", "R", [Difference("error", "null", "TypeError: no such argument")]),
    "hang": Problem("timeout", "timeout", ""),
}


@pytest.mark.parametrize(
    ("declared", "counted"), [({}, "mismatch"), ({"crashes": "KeyError"}, "crash"), ({"hangs": True}, "hang")]
)
def test_a_fault_counts_only_as_declared(declared, counted):
    fault = Fault("a fault", "R", **declared)
    assert [name for name, problem in PROBLEMS.items() if fault.fails_as_declared(problem)] == [counted]


def test_a_typo_cannot_be_declared():
    with pytest.raises(ValueError, match="typo"):
        Fault("a fault", "R", crashes="AttributeError")


@pytest.mark.parametrize(
    ("body", "caught"), [("return '0' * 64", True), ("return content.no_such", False), ("...", False)]
)
def test_a_real_adapter_runs_the_changed_code(body, caught):
    miss = Corpus("blocks").miss(Fault("a hash", "BL-HASH", ("content_hash", "...", body)))
    assert miss is None if caught else miss.startswith("MISSED a hash")


def keys(source, module=MODULE):
    return [mutant.key for mutant in mutation.mutants_of("blocks", module, source)]


def test_a_mutants_key_outlives_a_reformatting_and_a_move():
    source = 'def f(a):\n    return g(a + 1, "x", b=True)\n'
    spread = "import os\n\ndef f(a):  # Moved.\n    return g(\n        (a + 1),\n        'x',\n        b=True,\n    )\n"
    assert "f | return g(a + 1, 'x' -> return g(a - 1, 'x'" in keys(source)
    assert keys(source) == keys(spread, "entitykit_ref.blocks.elsewhere")


def test_a_fault_that_is_a_mutant_is_a_repeat_unless_it_is_the_only_proof():
    copy = Fault("a copy", "R", ("trim", "text.strip(...)", "text.strip(None)"))
    original = Fault("no copy", "R", ("trim", "...", "return text"))
    assert mutation.repeats("identity", [copy, original]) == [copy]
    assert mutation.repeats("identity", [copy]) == []
