"""Link a question's words to the data and to the vocabulary."""
