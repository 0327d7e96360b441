"""A store's factories as something to check. The runner and the adapter's process both read this."""

from __future__ import annotations

import importlib.util
import json
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from entitykit.contract import PROTOCOL_VERSION, SPEC_VERSION
from entitykit.errors import CannotRun

if TYPE_CHECKING:
    from entitykit.wire.greeting import Greeting
    from entitykit.wire.target import Target

SAMPLES, DONE = "samples", ".done"
"""The folder in which processes make stores of their own, and the suffix that marks one as done with."""


@dataclass(frozen=True)
class Stores:
    """Each function is named as `module:function`, and each field after its option."""

    factory: str | None = None
    ledger: str | None = None
    upgrade_from: str | None = None
    ledger_upgrade_from: str | None = None
    cleanup: str | None = None
    volatile: bool = False

    def target(self, spec_version: str = SPEC_VERSION) -> Target:
        from entitykit.profiles.run_store.tidying import Tidying
        from entitykit.wire.target import Target, python_adapter

        if self.upgrades and spec_version in ("1.0", "1.1"):
            raise CannotRun(f"upgrades came with spec 1.2, so --spec-version {spec_version} would not check one")
        options = asdict(self._checked())
        start = python_adapter("entitykit.profiles.run_store.binding.factory", json.dumps(options))
        arguments = [factory] if (factory := options.pop("factory")) else []
        for name, value in options.items():
            option = f"--{name.replace('_', '-')}"
            arguments += [option] if value is True else [option, value] if value else []
        label = f"store {self.factory or self.ledger}"
        visit = partial(Tidying, self.cleanup, self.volatile)
        return Target(start, label, tuple(arguments), "check-store", volatile=self.volatile, visit=visit)

    def possible_greetings(self) -> list[Greeting]:
        """The most and the least that the adapter could claim, told without calling a factory."""
        from entitykit.contract import spec
        from entitykit.wire.greeting import Greeting

        stores, runtime = self._checked(), importlib.util.find_spec("abstractruntime")
        known = {"upgrade": stores.upgrade_from, "ledger_upgrade": stores.ledger_upgrade_from, "runtime": runtime}
        most = [name for name in spec.capabilities("run-store") if known.get(name, True)]
        return [Greeting(PROTOCOL_VERSION, "the store", {"run-store": has}) for has in (most, ["store_only"])]

    @property
    def upgrades(self) -> bool:
        return bool(self.upgrade_from or self.ledger_upgrade_from)

    def _checked(self) -> Stores:
        """Where there is only a ledger, `upgrade_from` is the old ledger."""
        if self.upgrades and self.volatile:
            raise CannotRun("a store that keeps nothing has no old data: give --upgrade-from or --volatile")
        if self.ledger_upgrade_from and not self.ledger:
            raise CannotRun("--ledger-upgrade-from needs the new ledger, as --ledger")
        if self.upgrade_from and not self.factory:
            if self.ledger_upgrade_from:
                raise CannotRun("--upgrade-from needs the new run store, as MODULE:FACTORY")
            return replace(self, upgrade_from=None, ledger_upgrade_from=self.upgrade_from)
        return self
