"""Material for a paper: its sections, and the formats in which they are written."""
