"""A CSV or XLSX file: its cells, the role of each column, and its rows as records."""
