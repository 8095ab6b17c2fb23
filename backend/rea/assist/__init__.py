"""Boxes from clicks, sentences and look-alikes. The interactive worker finds them as the request waits."""
