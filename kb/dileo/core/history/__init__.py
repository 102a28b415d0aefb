"""The history: one immutable file for each change, from which the store is worked out."""
