"""Starts chartq's processes: one at a time, or all of them under a supervisor."""
