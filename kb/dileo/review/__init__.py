"""People's work on the papers: screening, coding, adjudication and duplicates."""
