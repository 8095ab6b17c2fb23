"""Images: intake, camera tags, upright pixels and tiles."""
