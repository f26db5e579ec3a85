"""From bytes to text. Only Unicode can be recognised; any other encoding is a guess."""

import chardet

# What Windows saves in. The rarer encodings of DOS and old Macs would steal too many guesses.
_LEGACY = (
    *(f"cp{number}" for number in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257)),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)
_UNICODE = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
)


def encoding_of(content: bytes) -> str:
    found = chardet.detect(
        content,
        include_encodings=(*_UNICODE, *_LEGACY),
        no_match_encoding="utf-8",
        max_bytes=len(content) + 1,
        compat_names=False,
    )
    # Binary data has none.
    return found["encoding"] or "utf-8"


def is_unicode(encoding: str) -> bool:
    return encoding in _UNICODE


def decode(content: bytes, encoding: str) -> str:
    """A byte that the encoding lacks becomes U+FFFD."""
    return content.decode(encoding, "replace").removeprefix("\ufeff")
