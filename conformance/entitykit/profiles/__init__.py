"""What the runner does for each profile beyond its fixtures: races, kills, bulk loads and fuzzing."""
