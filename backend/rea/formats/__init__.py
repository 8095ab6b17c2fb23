"""Label formats, one module each, over one neutral record."""
