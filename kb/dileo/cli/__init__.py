"""The command line: a thin door onto `dileo.Study`."""
