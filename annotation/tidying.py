import unicodedata


def tidy(text: str) -> str:
    """A name on one line, and without what XML or the database cannot hold."""
    kept = (" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in text)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())
