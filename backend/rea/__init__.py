"""REA-Engine's server, data and language. Nothing here loads a model."""
