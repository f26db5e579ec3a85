"""Marking a sample a second time, blind, to see where graders differ."""
