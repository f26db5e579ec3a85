"""Gives the stand-in to the sites that tests start: Python imports this from PYTHONPATH."""

import sys
from importlib.machinery import PathFinder


class _WhenImported:
    """Importing the site here instead would slow every command, and come before its settings."""

    def find_spec(self, name, path, target=None):
        if name != "essaygrade.analysis.second_stage.cross_encoding":
            return None
        spec = PathFinder.find_spec(name, path)
        run = spec.loader.exec_module

        def run_and_replace(module):
            from letter_reader import load

            run(module)
            module.load_cross_encoder = load

        spec.loader.exec_module = run_and_replace
        return spec


sys.meta_path.insert(0, _WhenImported())
