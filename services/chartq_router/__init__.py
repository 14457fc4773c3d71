"""The first step of a turn: ask the planner what to do."""
