"""Word lists for numbers and units. A word stands for the first in its entry."""

import re


def _table(entries: str) -> dict[str, str]:
    rows = [entry.split() for entry in entries.split(";")]
    return {word.lower(): row[0] for row in rows for word in row}


# "One", "ein" and "en" are left out: they are mostly pronouns and articles.
NUMBER_WORDS = {
    "en": _table(
        """0 zero; 2 two; 3 three; 4 four; 5 five; 6 six; 7 seven; 8 eight; 9 nine; 10 ten;
        11 eleven; 12 twelve dozen; 13 thirteen; 14 fourteen; 15 fifteen; 16 sixteen; 17 seventeen;
        18 eighteen; 19 nineteen; 20 twenty; 30 thirty; 40 forty; 50 fifty; 60 sixty; 70 seventy;
        80 eighty; 90 ninety; 100 hundred; 1000 thousand; million; billion; 1/2 half; 1/4 quarter;
        twice double doubles doubled; triple triples tripled"""
    ),
    "fi": _table(
        """0 nolla; 1 yksi; 2 kaksi kahden kahta; 3 kolme kolmen kolmea; 4 neljä neljän neljää;
        5 viisi viiden viittä; 6 kuusi kuuden kuutta; 7 seitsemän; 8 kahdeksan; 9 yhdeksän;
        10 kymmenen; 100 sata sadan; 1000 tuhat tuhannen; miljoona; miljardi; 1/2 puolet"""
    ),
    "de": _table(
        """0 null; 1 eins; 2 zwei; 3 drei; 4 vier; 5 fünf; 6 sechs; 7 sieben; 8 acht; 9 neun;
        10 zehn; 11 elf; 12 zwölf; 20 zwanzig; 100 hundert; 1000 tausend; million millionen;
        milliarde milliarden; 1/2 hälfte; doppelt"""
    ),
    "sv": _table(
        """0 noll; 2 två; 3 tre; 4 fyra; 5 fem; 6 sex; 7 sju; 8 åtta; 9 nio; 10 tio; 11 elva;
        12 tolv; 20 tjugo; 100 hundra; 1000 tusen; miljon miljoner; miljard miljarder;
        1/2 hälften; dubbelt"""
    ),
}

ORDINALS = _table("1st first; 2nd second; 3rd third; 4th fourth; 5th fifth; 6th sixth")

# These are units wherever they stand.
UNITS = _table(
    """m metre metres meter meters metriä; km kilometre kilometres kilometer kilometers kilometriä;
    cm centimetre centimetres centimeter centimeters; mm millimetre millimetres millimeter
    millimeters; g gram grams gramm grammaa; kg kilogram kilograms kilo kilos; mg milligram
    milligrams; l litre litres liter liters litraa; ml millilitre millilitres milliliter
    milliliters; C celsius centigrade; F fahrenheit; K kelvin kelvins; V volt volts; W watt watts;
    kw kilowatt kilowatts; J joule joules; kj kilojoule kilojoules; N newton newtons; hz hertz;
    amp amps ampere amperes; Ω ohm ohms; pa pascal pascals; mol; mph; inch inches;
    % percent prozent procent prosenttia; $ dollar dollars; € euro euros euroa; £"""
)
# These are units after a number.
MEASURES = UNITS | _table(
    """° degree degrees deg grad grader astetta; s sec secs second seconds sekunden sekunder
    sekuntia; min mins minute minutes minuten minuter minuuttia; h hr hrs hour hours stunden timmar
    tuntia; day days tage dagar päivää; week weeks wochen veckor viikkoa; month months monate
    månader kuukautta; year years jahre år vuotta; ft foot feet; mile miles; yard yards; lb lbs
    pound pounds; oz ounce ounces; ton tons tonne tonnes; mol mole moles; bit bits; byte bytes;
    cal calorie calories; rad radian radians; cent cents; bar; square squared; cubic cubed"""
)

# Letter case changes these: mW and MW, Mb and MB.
CASED_UNIT = re.compile(
    r"[mMpP](?:[WVAJNFHTLCSΩ]|Hz|Pa|Wh|Ah|eV|Sv|Bq)|[kKMGT][bB](?:ps|it)?|[mM][wvj]|Mg|Mm"
)
