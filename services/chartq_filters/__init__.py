"""Validates a planner's filter operations and owns their retries."""
