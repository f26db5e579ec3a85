"""Stateful fake LMSs on loopback. They share no code with the product, and so can disagree."""
