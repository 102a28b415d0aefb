"""The workspace: settings, the store, validation, the one write path, and caches."""
