"""Choose the table, the template and the arguments that best answer a reading."""
