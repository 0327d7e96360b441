"""The `tool-failure` profile. Its cases are all data, so only the fuzzer has code here."""
