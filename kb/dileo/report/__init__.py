"""A run for people to read: in the terminal, as one HTML file, or as material for a paper."""

from dileo.report.html import report_html, write_report
from dileo.report.terminal import summary
from dileo.report.writeup import write_up

__all__ = ["report_html", "summary", "write_report", "write_up"]
