"""The largest ontology files that are read."""

MB = 1024 * 1024
FILE_BYTES = 256 * MB
NESTING = 100  # brackets, XML elements or class expressions inside one another
ENTITY_GROWTH = 20  # how many times its size an XML file may have once its entities are expanded
NAME_GROWTH = 100  # how many times its size a file may have once every name is written out
NAME_ALLOWANCE = 32 * MB  # on top of that
