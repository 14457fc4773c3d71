"""Decide what each column holds, and convert it."""
