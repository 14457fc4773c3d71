"""Read what a question's words ask for, whatever table or template will answer it."""
