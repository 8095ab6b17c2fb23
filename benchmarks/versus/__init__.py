"""REA-Engine beside Label Studio, through their HTTP APIs."""
