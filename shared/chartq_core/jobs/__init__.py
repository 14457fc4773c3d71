"""Jobs, the steps that advance them, and their life in Redis."""
