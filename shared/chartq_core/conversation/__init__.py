"""Settling a planner's calls: look-ups, retries and the outcomes that are text."""
