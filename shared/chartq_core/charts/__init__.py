"""The template mechanism, and what templates share."""
