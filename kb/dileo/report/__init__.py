"""A study for people to read: in the terminal, as one HTML file, or as material for a paper."""

from dileo.report.html import report_html, write_report
from dileo.report.publishing.studies import write_studies
from dileo.report.publishing.writeup import write_up
from dileo.report.terminal import summary

__all__ = ["report_html", "summary", "write_report", "write_studies", "write_up"]
