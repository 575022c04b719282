"""The real systems. Each is imported only in the process that asks it."""
