"""The `essaygrade` command: Django's own, with the product's commands listed first."""

import os
import sys
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from essaygrade.core import home

_OVERVIEW = """\
usage: essaygrade COMMAND [options]

  demo          try it: load a sample course or a file, and print a sign-in link
  serve         run the site and its worker
  worker        run a worker of its own, for a site with Redis
  adduser       create a local account
  unlock        lift the limit on failed sign-ins
  addplatform   let a Moodle or Canvas site launch the tool
  read          show the answers that a file holds, storing nothing
  fetchmodel    download the language models and pandoc ahead of their first use
  translate     start or compile a translation of the interface
  labelstudio   start or connect the site's Label Studio
  annotate      send a shared question to Label Studio, or sync it
  gold          list, freeze, export and import gold datasets
  benchmark     measure the models, the audit, speed and load
  train         train a short-answer predictor
  trainsbert    train a sentence encoder from a BERT and NLI files

Looking after the data:
  backup        save the whole site, keys included, to one encrypted file
  restore       put a backup in place, on SQLite or PostgreSQL
  privacy       export or erase a student, delete a course, set retention, print the log

`essaygrade COMMAND --help` explains one; `essaygrade help` lists Django's commands too.
"""

_STORES_NOTHING = {"read", "fetchmodel", "benchmark", "train", "trainsbert", "help"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "essaygrade.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(_OVERVIEW, end="")
    elif command in ("--version", "version"):
        print(version("essaygrade"))
    else:
        try:
            if command not in _STORES_NOTHING:
                home.create()
                home.require_given_key()
            execute_from_command_line(["essaygrade", *sys.argv[1:]])
        except ImproperlyConfigured as error:
            print(error, file=sys.stderr)
            sys.exit(2)
