"""The languages with their own word lists, and telling them apart."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    function_words: frozenset[str]
    negations: frozenset[str]
    signposts: frozenset[str]
    """Words that steer an essay without making a point: "firstly", "in conclusion"."""
    fillers: frozenset[str]
    """Words that a short answer can gain or lose and still say the same."""


def _language(
    name: str, function_words: str, negations: str, signposts: str, fillers: str = ""
) -> Language:
    functional, negating, steering, filling = (
        frozenset(listed.split()) for listed in (function_words, negations, signposts, fillers)
    )
    return Language(name, functional | negating, negating, steering, filling)


# Published stop lists drop words such as "home", "time" and "less", which carry arguments.
LANGUAGES = {
    "en": _language(
        "English",
        """a about after again all also although am an and another any are as at be because been
        before being both but by can could did do does doing during each either else even every
        for from get gets got had has have having he her here hers him his how however i i'm if
        in into is it it's its just let lot many may me might much must my of on one only onto or
        other others our ours really shall she should since so some such than that that's the
        their theirs them themselves then there there's therefore these they they're thing things
        this those though through thus to too until upon us very was we were what when where
        whether which while who whom whose why will with would yet you you're your yours
        yourself""",
        """no not never none nothing neither nor nobody without cannot can't cant don't dont
        doesn't doesnt didn't didnt isn't isnt aren't arent wasn't wasnt weren't werent won't wont
        wouldn't wouldnt couldn't couldnt shouldn't shouldnt hasn't hasnt haven't havent hadn't""",
        """additionally agree answer argue argument believe conclude conclusion disagree essay
        example examples finally first firstly furthermore idea instance last lastly like moreover
        now opinion overall reason reasons say second secondly think third thirdly view way yes""",
        """a actually also an are basically because do does i is it it's just really simply that
        the they they're think well will""",
    ),
    "fi": _language(
        "Finnish",
        """aina eli että he heidän hyvin hän hänen ihan ja jo joiden joilla
        joissa joita joka jolla jolloin jonka jos jossa jota joten jotka jotta kaikki kanssa koska
        kuin kuitenkin kun kuten lisäksi me meidän miksi mikä minun minä missä miten mitä mutta
        muun myös ne niiden niihin niille niillä niiltä niin niissä niistä niitä noin nyt nämä ole
        olen oli olisi olla ollut on ovat se sekä sen siellä sieltä siihen siis siinä siitä siksi
        sille sillä sinne sinä sitten sitä tai takia te tämä tämän tätä vaan vai vaikka vain vielä
        voi voidaan voivat vuoksi""",
        "ei en et emme ette eivät eikä enkä eivätkä ettei etteivät ellei ilman",
        "ensinnäkin esim esimerkiksi lopuksi mielestäni mm syy syyt toiseksi yms",
        "ihan koska mielestäni on se siis vaikkapa",
    ),
    "de": _language(
        "German",
        """aber als also am an auch auf aus bei beim bin bis da damit dann das dass dem den denn
        der des die diese dieser dieses du durch ein eine einem einen einer eines er es für habe
        haben hat ich ihm ihr ihre im in ist kann können man mein meine mich mir mit muss nach
        noch nur ob oder sein seine sich sie sind so soll über um und uns vom von vor war was weil
        wenn werde werden wie wir wird zu zum zur""",
        "nicht kein keine keinem keinen keiner keines nie niemals nichts ohne weder",
        "außerdem beispiel denke erstens fazit finde grund meinung zusammenfassend zweitens",
        "also das der die eben eigentlich ein eine es halt ist sind weil",
    ),
    "sv": _language(
        "Swedish",
        """att av blir de dem den denna deras dess dessa det detta du där därför efter eftersom
        eller en ett från för genom ha hade han har hon hur här i jag kan man med men mycket när
        och också om på samt sig sin sina ska skulle som så till vad var vara vi vid vilket är
        även""",
        "inte ej ingen inget inga ingenting aldrig icke varken",
        "anser dessutom exempel sammanfattningsvis slutligen tycker åsikt",
        "alltså det eftersom en ett faktiskt ju är",
    ),
}

DEFAULT_LANGUAGE = "en"


def detect_language(texts: Iterable[str]) -> str:
    """The listed language whose function words are commonest; English when nothing tells."""
    counts = Counter(word for text in texts for word in re.findall(r"\w+", text.lower()))

    def evidence(code: str) -> tuple[int, bool]:
        # Counting distinct words too keeps one shared word ("on", "en") from deciding.
        seen = [counts[word] for word in LANGUAGES[code].function_words if word in counts]
        return sum(seen) * len(seen), code == DEFAULT_LANGUAGE

    return max(LANGUAGES, key=evidence)


def word_lists(code: str) -> Language:
    """A language's word lists; they are empty for a language that has none."""
    return LANGUAGES.get(code) or _language(code, "", "", "")
