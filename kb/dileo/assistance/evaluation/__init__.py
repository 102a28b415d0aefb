"""The files of an evaluation: gold labels, people's marks, and rating sheets."""
