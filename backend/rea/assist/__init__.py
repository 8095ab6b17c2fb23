"""Boxes from clicks, and look-alikes of a box. The interactive worker finds them while the request waits."""
