"""Forty model-written essays on closing city centres, model-labelled with the arguments in each.

Thirty are the sample course's. The labels were written before any suggestion had been seen.
"""

import csv
import re
from typing import NamedTuple

from tests.support.samples.classes import SAMPLE, class_csv


class Point(NamedTuple):
    name: str
    points: int
    claim: str
    words: str
    """In an essay that makes the point, any sentence with one of these makes it."""

    def is_in(self, sentence):
        return bool(re.search(self.words, sentence, re.IGNORECASE))


POINTS = {
    "A": Point("Air", 1, "Fewer cars would mean cleaner air and less illness.",
               r"\bair\b|exhaust|fumes|lung|pollution that|particles|asthma"),
    "C": Point("Climate", 1, "Less driving would cut carbon emissions.",
               r"greenhouse|carbon|co2|climate|global warming"),
    "S": Point("Safety", 1, "Fewer people would be hurt in traffic accidents.",
               r"accident|safety|collision|crash|knocked down|run over|injur"),
    "N": Point("Noise", 1, "The centre would be quieter without traffic noise.",
               r"nois|quiet|listening|horns"),
    "L": Point("Space", 1, "Parking space could become parks and cafes.",
               r"parks (and|where)|could become parks|green|given back|playground|gardens"
               r"|flower beds|terraces|trees"),
    "B": Point("Shops", 1, "Shops would lose customers.",
               r"customer|retailer|lose trade|shoppers|sales dropped"),
    "D": Point("Access", 1, "Disabled and old people depend on cars.",
               r"disab|elderly|old people|wheelchair|mobility"),
    "T": Point("Transit", 1, "Public transport must be improved first.",
               r"public transport|\bbus|reliable trains|tram lines"),
}  # fmt: skip

# The sample's essays, in order. Blaming the ozone layer does not count as the climate point.
_SAMPLE = (
    "ASLD TBA CAN B ACDT AS ASLNBD LN DTB SAL ANCLT NAD A LCT AN DT - SCB BDT ANST CASLB NLA BD - "
    "ACT SB SA NALBDT LN CSTD"
)
_MORE = [
    ("AN", "I live on the third floor above the ring road. By evening the window sill is black, "
     "and that same dirt goes into our lungs. The noise never really stops, not even at four in "
     "the morning. Close it, please."),
    ("BD", "A ban would be a mistake. The bakery and the shoe shop survive on customers who stop "
     "on their drive home. My neighbour uses a wheelchair and her car is her independence. "
     "Councillors who cycle to work should remember them."),
    ("CLT", "Every litre of petrol adds carbon to the atmosphere, so short drives are the first "
     "thing to give up. The multi-storey garage could be pulled down to make room for gardens.\n\n"
     "None of this will work unless the buses run every ten minutes. I would vote yes."),
    ("S", "Last year a boy from my school was killed on his way to football practice. Keeping cars "
     "out would prevent accidents like that one. I do not need a second reason."),
    ("ACB", "There are arguments on each side. Diesel exhaust makes asthma worse, and traffic is a "
     "major source of greenhouse gases. Against that, retailers fear that their takings will fall. "
     "I think health should weigh more than profit."),
    ("-", "Cities have existed for thousands of years. The Romans had rules about carts, which "
     "shows that the debate is an old one. Everyone is entitled to their own opinion and it is "
     "hard to say who is right."),
    ("TD", "Not until the public transport works. Our last bus leaves at eight and there is none "
     "on Sundays. Elderly villagers would simply stop coming to town. Build the alternative, then "
     "ask me again."),
    ("NLS", "Imagine the high street on a summer evening. It is quiet enough to hear the swifts. "
     "Where the cars stood there are cafe terraces and young trees. Parents let go of small hands, "
     "because nobody is going to be run over. That is the town I want."),
    ("ABT", "im for it mostly. the air in town is really bad and it gives kids asthma. some shops "
     "will probably lose customers tho. the council should put on more buses before they do it"),
    ("CASD", "Closing the centre is sound policy. It reduces CO2 emissions. It improves the air "
     "that residents breathe. It lowers the number of people injured on the roads.\n\nThe one "
     "group with a real claim to drive is disabled people, and they should keep that right."),
]  # fmt: skip


def cars_class():
    """The class as a file, and by student the keys of the points that their essay makes."""
    with (SAMPLE / "essay.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    labelled = [*zip(_SAMPLE.split(), (row["answer"] for row in rows), strict=True), *_MORE]
    texts = {f"s{number:03}": text for number, (_, text) in enumerate(labelled, 1)}
    made = {key: set(labels) - {"-"} for key, (labels, _) in zip(texts, labelled, strict=True)}
    return class_csv(rows[0]["question"], texts, max_points=len(POINTS)), made
