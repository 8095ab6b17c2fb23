"""Who works on a project, who has which image, how right their work is, and the trash."""
