"""Pretrained models behind small interfaces: pixels in, pixels out."""
