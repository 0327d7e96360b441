"""`entitykit fuzz`: generated steps, with the reference as the oracle."""
