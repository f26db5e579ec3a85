#!/usr/bin/env python
"""The `essaygrade` command, for a checkout."""

from essaygrade.command import main

if __name__ == "__main__":
    main()
