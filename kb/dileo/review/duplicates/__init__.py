"""Papers that may be one."""
