"""Papers as references: telling them apart, finding duplicates, and writing them out."""
