"""Failing disks, kills, power loss, interleavings and leaks, as `spec/machine.md` describes them.

`supervisor` is a process of its own, with `kernel`, `seccomp`, `syscalls`, `calls` and `snapshots`; these import only
the standard library. The rest runs in the runner. A profile gives a `Workload` or a `Race`; nothing here knows one.
"""
