"""Where a study keeps its statements."""
