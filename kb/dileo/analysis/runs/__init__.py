"""Mining a study, and the runs that record it."""
