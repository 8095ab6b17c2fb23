"""ARS-DETR: oriented boxes from a two-stage Deformable DETR that classifies angles."""
