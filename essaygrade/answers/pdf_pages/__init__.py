"""From a PDF's pages to the paragraphs that were typed, and what else is on them.

`document` finds the printed lines with PDFium, in a capped process. That must start fast, so this
folder imports nothing of Django or the apps, as `readers` does. `margins` and `reflow` then make
paragraphs of the lines.
"""
