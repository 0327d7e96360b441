"""The JSON report, and every other format, each made from it alone."""
