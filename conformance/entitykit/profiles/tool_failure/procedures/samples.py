"""Every kind of awkward text, sent down every route."""

from collections.abc import Callable, Iterator
from itertools import product

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.model import Case, procedure
from entitykit.cases.pacing import growing
from entitykit.cases.trial import Trial
from entitykit.profiles.tool_failure.procedures.routes import ROUTES, Item, Route

Samples = Callable[[Trial, int], Iterator[list[Item]]]
"""Gives the batches to send down a route that has so many forms."""

_LINE = "{} caf\xe9 \u661f\U0001f600 and some plain words after them\r\n"


def lookalikes(trial: Trial, forms: int) -> Iterator[list[Item]]:
    """One batch holds texts, names and ids that differ only in normal form, case, whitespace, escapes or a digit."""
    yield [Item(form, text, text) for form, text in product(range(forms), LOOKALIKES + CASE_LOOKALIKES)]


def whitespace(trial: Trial, forms: int) -> Iterator[list[Item]]:
    """One batch holds texts that are padded with each whitespace in turn."""
    yield [Item(form, f"{ord(space):04X}", "text", space) for form, space in product(range(forms), SPACES)]


def again(trial: Trial, forms: int) -> Iterator[list[Item]]:
    """A batch is sent twice, and then with the same names and ids for other texts of the same length."""
    for texts in (["one", "two"], ["one", "two"], ["two", "one"]):
        yield [Item(form, str(place), text) for form in range(forms) for place, text in enumerate(texts)]


def many(trial: Trial, forms: int) -> Iterator[list[Item]]:
    """One batch holds 1,100 items, or 11,000 with `--thorough`, and each one is checked."""
    for size in growing(trial, 1100, 11_000, power=2):
        yield [Item(number % forms, str(number), f"text {number}") for number in range(size)]


def long(trial: Trial, forms: int) -> Iterator[list[Item]]:
    """A text of 1,100,000 characters has numbered lines, with CRLF and wide characters at every offset."""
    text = "".join(map(_LINE.format, range(26_000))) + "end"
    for form in range(forms if trial.thorough else 1):
        yield [Item(form, "long", text)]


_TITLES: dict[Samples, str] = {
    lookalikes: "Texts that look alike are kept apart, and unchanged",
    whitespace: "Each whitespace is trimmed where it is due, and only there",
    again: "Nothing is remembered from the call before",
    many: "Among a thousand items, each one counts",
    long: "A very long text is kept whole",
}
_BY_DEFAULT: dict[Samples, set[str]] = {
    many: {"rows", "ledger", "observations", "context", "members"},
    long: {"rows", "observations"},
}
"""The routes that the costly samples take without `--thorough`."""


def _case(samples: Samples, route: Route) -> Case:
    def run(trial: Trial) -> None:
        for items in samples(trial, len(route.forms)):
            route.run(trial, route.forms, items)

    run.__doc__ = samples.__doc__
    return procedure(
        f"tool-failure/{samples.__name__}/{route.name}",
        f"{_TITLES[samples]}: {route.what}",
        list(dict.fromkeys([*(form.requirement for form in route.forms), *route.also_tests])),
        added="1.2",
        needs=route.needs,
        thorough=route.name not in _BY_DEFAULT.get(samples, {route.name}),
    )(run)


CASES = [_case(samples, route) for samples, route in product(_TITLES, ROUTES)]


@procedure(
    "tool-failure/huge", "An output above 16 MiB is kept whole", ["TF-SUCCESS", "TF-BODY"], added="1.2", thorough=True
)
def huge(trial: Trial) -> None:
    """A text of 17 million characters is returned by a tool, and shown to the model."""
    for lines in growing(trial, 17_000, 170_000, power=2):
        item = Item(0, "huge", "".join(f"{number:0100}" for number in range(lines)))
        for route in ROUTES:
            if route.name in ("rows", "observations"):
                route.run(trial, route.forms, [item])
