"""Turns a planner's choice into a chart that has been run and checked."""
