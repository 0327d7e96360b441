"""What the tests, the benchmarks and `detection` share. It is not in the wheel."""
