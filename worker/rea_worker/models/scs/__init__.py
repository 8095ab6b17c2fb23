"""SCS: from a sentence to a box, by attention at several granularities and a coarse and a fine decoder."""
