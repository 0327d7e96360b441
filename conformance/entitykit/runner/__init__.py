"""A whole check: choosing cases, running them, and judging the run."""
