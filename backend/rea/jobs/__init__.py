"""Background work. The jobs table is the truth; the broker carries ids."""
