"""`entitykit fuzz`: generated steps, with the reference as the oracle.

The module `fuzzing` of each profile gives the two functions of `recording.Fuzzer`.
"""
