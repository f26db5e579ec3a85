"""Fitting the weights that ship, and those that a researcher trains."""
