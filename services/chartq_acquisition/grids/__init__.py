"""Find the table in rows of cells, as text files and sheets hold them."""
