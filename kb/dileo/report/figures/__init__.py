"""Charts and diagrams as self-contained SVG, shared by the report, write-up and workbench."""
