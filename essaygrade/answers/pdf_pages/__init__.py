"""A PDF's printed lines, and what else is on its pages, as PDFium finds them.

This runs in a capped process, which must start fast, so it imports nothing of Django or the apps.
`readers/documents/pdf` makes an answer of the result.
"""
