"""Frozen versions of datasets: making, importing and exporting them."""
