"""The generator's dense prompter: it finds centres, boxes and categories, from which SAM takes over."""
