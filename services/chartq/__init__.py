"""Ask a question about tables, get a chart whose numbers are right."""
