"""Runs the steps of a data case."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from entitykit.cases.files import Home
from entitykit.cases.matching import Difference, Pattern, differences, has, of_type, render
from entitykit.cases.templates import BadCase, MissingPart, Scope
from entitykit.cases.trial import Failure
from entitykit.wire.messages import Outcome

Step = Mapping[str, Any]


class Scene(Protocol):
    """Where steps are run: a trial, or a part of one under a variation."""

    events: deque[tuple[str, Any]]

    @property
    def home(self) -> Home: ...

    def ask(self, method: str, params: dict[str, Any]) -> Outcome: ...


@dataclass(frozen=True)
class Script:
    """A list of steps with the named values that they use. Call it to run it."""

    steps: Iterable[Step]
    values: Mapping[str, Any]

    def __call__(self, scene: Scene) -> None:
        scope = Scope(self.values, lambda: str(scene.home.path))
        try:
            for step in flatten(self.steps, scope):
                perform(step, scope, scene)
        except MissingPart as missing:
            raise Failure(f"an earlier answer is incomplete: {missing}") from None
        except RecursionError:
            raise BadCase("its values or steps refer to themselves") from None
        except (AttributeError, LookupError, OSError, TypeError, ValueError, re.error) as error:
            raise BadCase(f"a step cannot be carried out ({type(error).__name__}: {error})") from None


def flatten(steps: Iterable[Step], scope: Scope) -> Iterator[Step]:
    """The steps, with each `do` replaced by the list that it names."""
    for step in steps:
        scope.spend(1000)
        if "do" not in step:
            yield step
            continue
        if step["do"] not in scope.values:
            raise BadCase(f"it uses the unknown name `{step['do']}`")
        arguments = {name: {"$literal": scope.expand(value)} for name, value in step.get("with", {}).items()}
        scope.values = scope.values.new_child(arguments)
        yield from flatten(scope.values[step["do"]], scope)
        scope.values = scope.values.parents


def perform(step: Step, scope: Scope, scene: Scene) -> None:
    if "write" in step:
        files = scope.data(step["write"])
        scene.events.extend((f"(file {name})", content) for name, content in files.items() if content is not None)
        scene.home.write(files)
    elif "files" in step:
        if found := list(scene.home.differences(scope.expand(step["files"]))):
            raise Failure("the files on disk are wrong", found)
    else:
        try:
            method, outcome = call(step, scope, scene)
        except Failure as crash:
            if not crash.cause:
                raise
            with suppress(BadCase, MissingPart):  # The expected value may build on the answer that never came.
                crash.differences = [
                    Difference("reply", render(_expected(step, scope)), render({"crash": crash.cause}))
                ]
            raise
        _judge(method, _expected(step, scope), outcome)


def _expected(step: Step, scope: Scope) -> Any:
    return scope.expand(step["expect"]) if "expect" in step else {"result": of_type("any")}


def call(step: Step, scope: Scope, scene: Scene) -> tuple[str, Outcome]:
    """Make a step's call and save its result."""
    method = scope.expand(step["call"])
    outcome = scene.ask(method, scope.data(step.get("params", {})))
    if "save" in step:
        scope.saved[scope.expand(step["save"])] = outcome.get("result")
    return method, outcome


def _open_errors(expected: Any) -> Any:
    """An error may carry more than the case names."""
    match expected:
        case {"error": dict(data)}:
            return {"error": has(data)}
        case Pattern("$oneOf", choices):
            return Pattern("$oneOf", [_open_errors(choice) for choice in choices])
    return expected


def _judge(method: str, expected: Any, outcome: Outcome) -> None:
    found = list(differences(_open_errors(expected), outcome))
    if not found:
        return
    if isinstance(expected, dict) and expected.keys() != outcome.keys():
        what = "was refused" if "error" in outcome else "should have been refused"
        raise Failure(f"`{method}` {what}", [Difference("reply", render(expected), render(outcome))])
    raise Failure(f"`{method}` gave the wrong {next(iter(outcome))}", found)
