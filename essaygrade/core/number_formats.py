"""Numbers in every language but English.

Templates write numbers into form values, <progress> and SVG, none of which takes a decimal comma.
"""

DECIMAL_SEPARATOR = "."
# Used only where asked for. A point or a comma here could be read as a decimal sign.
THOUSAND_SEPARATOR = "\N{NO-BREAK SPACE}"
NUMBER_GROUPING = 3
