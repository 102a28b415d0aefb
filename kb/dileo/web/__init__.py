"""The server: a thin door onto `dileo.Study`, for scripts and for browsers."""
