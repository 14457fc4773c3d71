"""Tables: their description, storage and the one handle that reads them."""
