"""Every case of the kit as a test. `STORE_DSN` names a database that can be thrown away."""

from entitykit.testing import store_tests

test_store = store_tests(
    "postgres_store:open_store", upgrade_from="first_draft:open_store", cleanup="postgres_store:drop_store", strict=True
)
