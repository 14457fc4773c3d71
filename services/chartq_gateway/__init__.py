"""HTTP in front of the queues. It calls no model and runs no query."""
