"""What `make.py` puts in a site, through the product's own pages and functions."""
