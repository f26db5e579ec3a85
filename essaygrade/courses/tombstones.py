"""Recognising an erased student in a later roster, pull or file, from keyed hashes alone."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from essaygrade.core.encryption import Undecryptable, decrypt, encrypt
from essaygrade.courses import log
from essaygrade.courses.models import Course, ErasedPerson, Event, Person, User
from essaygrade.courses.names import is_local_key, words_of

# An answer this long tells its author where nothing else does.
_TELLING_LENGTH = 100
# And so do all of a row's answers together, beside the row's number.
_TELLING_TOGETHER = 30


@dataclass(frozen=True)
class Who:
    """What one file or roster says of a person."""

    key: str = ""
    name: str = ""
    email: str = ""
    subject: str = ""
    lms_id: str = ""
    source: str = ""
    """The assessment in which the key is theirs."""
    texts: Collection[str] = ()

    @classmethod
    def on_roster(cls, person: Person) -> "Who":
        return cls("", person.name, person.email, person.subject, person.lms_id)


class _Signs:
    def __init__(self, course_id: int, who: Who) -> None:
        key = "" if is_local_key(who.key) else who.key.casefold()
        email = who.email.casefold() or (key if "@" in key else "")
        name = "" if is_local_key(who.name) else who.name
        words = sorted(words_of(name or (key if " " in key else "")))
        texts = [" ".join(text.split()) for text in who.texts if text.strip()]
        subject = hashlib.sha256(f"{course_id} {who.subject}".encode()).hexdigest()
        self.subject = _signs("subject", who.subject and subject)
        self.lms_id, self.email = _signs("lms", who.lms_id), _signs("email", email)
        self.name, self.words = _signs("name", " ".join(words)), _signs("word", *words)
        telling = [one for one in texts if len(one) >= _TELLING_LENGTH]
        together = "\n".join(sorted(texts))
        wrote = [*telling, *[together] * (len(together) >= _TELLING_TOGETHER)]
        self.key = _signs("key", key) | _signs("wrote", *(f"{who.key} {one}" for one in wrote))
        if who.source and texts:
            self.key |= _signs("wrote in", f"{who.source} {who.key} {together}")
        # "Row 3" is another student in the next download.
        if who.source and who.key.isdigit():
            self.key |= _signs("place", f"{who.source} {who.key}")
        if not (key or words or email):
            self.key |= _signs("text", *telling)
        shape = re.sub(r"\d", "0", key)
        self.has_subject = _signs("has", who.subject and "subject")
        self.has_name = _signs("has", "name" if words else "")
        self.telling_apart = _signs("has", email and "email", shape if "0" in shape else "")

    def all(self) -> set[str]:
        return set().union(*vars(self).values())


class Tombstone:
    """An erased person's hashed identifiers, against which a later record can be checked."""

    def __init__(self, row: ErasedPerson) -> None:
        self.row, self._signs = row, set(row.signs)
        try:
            self._key: str | None = decrypt(row.key)
        except Undecryptable:
            self._key = None

    @property
    def is_readable(self) -> bool:
        return self._key is not None

    def is_of(self, who: Who) -> bool:
        """Whether the record is the erased person's.

        The strongest sign that both have decides, so that a namesake is not left out. Once the
        site's secret key is lost, it could be anyone's.
        """
        signs, has = _Signs(self.row.course_id, who), self._has
        if has(signs.has_subject):
            return has(signs.subject)
        if has(signs.subject | signs.lms_id | signs.email):
            return True
        if has(signs.key):
            return has(signs.words) or not has(signs.has_name)
        return has(signs.name) and not has(signs.telling_apart)

    def has_lms_id(self, lms_id: str) -> bool:
        return self._has(_signs("lms", lms_id))

    def is_named_in(self, text: str) -> bool:
        return self._has(_signs("word", *words_of(re.sub(r"['’]s\b", "", text))))

    def _has(self, signs: Iterable[str]) -> bool:
        return any(self._key is None or _hashed(self._key, one) in self._signs for one in signs)


def tombstones_of(course: Course) -> list[Tombstone]:
    return [Tombstone(row) for row in course.erased_people.filter(is_readmitted=False)]


def remember_erased(course: Course, records: Iterable[Who], *, had_withdrawn: bool) -> None:
    """Store a tombstone for one person, made from all their records."""
    key = secrets.token_hex(32)
    signs = {_hashed(key, sign) for who in records for sign in _Signs(course.pk, who).all()}
    course.erased_people.create(key=encrypt(key), signs=sorted(signs), had_withdrawn=had_withdrawn)


def readmit(actor: User | None, course: Course, tombstones: Collection[Tombstone]) -> None:
    """Let erased students be imported again.

    A student who had withdrawn from research stays out of that.
    """
    if tombstones:
        rows = course.erased_people.filter(pk__in=[one.row.pk for one in tombstones])
        known = [one.row.pk for one in tombstones if one.is_readable and one.row.had_withdrawn]
        rows.exclude(pk__in=known).delete()
        rows.update(is_readmitted=True)
        log.record(Event.ERASED_READMITTED, actor, course, students=len(tombstones))


def _signs(kind: str, *values: str) -> set[str]:
    return {f"{kind} {value}" for value in values if value}


def _hashed(key: str, sign: str) -> str:
    return hmac.new(key.encode(), sign.encode(errors="replace"), "sha256").hexdigest()[:32]
