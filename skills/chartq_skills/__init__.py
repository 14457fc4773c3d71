"""Prompts, chart templates and vocabulary."""
