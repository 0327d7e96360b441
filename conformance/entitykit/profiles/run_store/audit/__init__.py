"""`entitykit audit-store`: what a store's index says of its existing runs, against what the runs say."""
