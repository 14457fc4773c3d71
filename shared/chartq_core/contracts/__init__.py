"""The models that cross a process boundary."""
