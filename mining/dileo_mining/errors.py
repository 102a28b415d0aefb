"""The one error that this package raises on purpose."""


class MiningError(ValueError):
    """The input or the settings do not allow the computation; the message says why."""
