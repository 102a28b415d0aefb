"""The map of a field: how its papers fall over each facet, year, venue and field."""
