"""Which models stay loaded (`spec/residency.md`), in three pieces.

An `IdleEngine` owns the models of a process and unloads idle ones. A `Relay` is one client of it, with upstream's
operations and its own locks. A `Host` rebuilds a client and replays its settings.
"""

from entitykit_ref.residency.engine import DEFAULT_IDLE_UNLOAD_S, Backend, IdleEngine, LoadFailed, Model
from entitykit_ref.residency.host import Host
from entitykit_ref.residency.pairs import InvalidLocks
from entitykit_ref.residency.relay import Relay

__all__ = ["DEFAULT_IDLE_UNLOAD_S", "Backend", "Host", "IdleEngine", "InvalidLocks", "LoadFailed", "Model", "Relay"]
