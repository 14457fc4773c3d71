"""Turns files into packages."""
