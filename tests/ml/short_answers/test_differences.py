"""A difference keeps answers apart unless it is known to be harmless. All are model-written."""

import random
from itertools import combinations

import numpy as np
import pytest

from ml import ShortAnswerModel, linkage
from ml.short_answers.groups import group_answers
from ml.short_answers.twins import BLANK
from ml.text.words import figures, words

FINENESSES = range(-2, 3)


def alike(answers, language=None, fineness=-2):
    """The grouping of answers whose vectors cannot tell them apart."""
    vectors = np.ones((len(answers), 1), np.float32)
    return ShortAnswerModel(
        "?", [], answers, vectors=vectors, language=language, fineness=fineness
    ).grouping


def cases(lines):
    return [line.strip().split("  |  ") for line in lines.strip().splitlines()]


DETAILS = cases("""
    It boils at 100 degrees.  |  It boils at 10 degrees.
    It boils at 5 degrees.  |  It boils at -5 degrees.
    The bulb will light.  |  The bulb will not light.
    It is not hot and it is wet  |  It is not hot and it is not wet
    The answer is x1  |  The answer is x2
    5 m  |  5 km  |  5  |  5%  |  5‰  |  0.5  |  5!  |  5'  |  5"  |  +5  |  ±5  |  ~5  |  —5
    It is 5m long  |  It is 5km long
    5 mW  |  5 MW
    Aa  |  AA  |  aa
    The offspring is Aa  |  The offspring is aa
    AaBb  |  Aabb
    CO  |  Co
    It holds 8 Mb of data  |  It holds 8 MB of data
    10 degrees Celsius  |  10 degrees Fahrenheit
    It moves at 5 m/s  |  It moves at 5 m/h  |  It moves at 5 m/s²
    3 parsecs  |  3 furlongs
    It is measured in volts  |  It is measured in watts
    two  |  three
    There is one bulb  |  There is no bulb
    the first one  |  the second one
    bulb A  |  bulb B
    bulb a will light  |  bulb c will light
    Type I  |  Type II
    x > 1  |  x < 1  |  x >= 1  |  x = 1  |  x == 1  |  x != 1  |  x ≈ 1
    x + y  |  x - y  |  x / y  |  x % y  |  x & y  |  x && y  |  x y  |  x : y
    3 then 5  |  5 then 3
    1 0 1  |  1 0 0
    2⁵  |  25  |  2₅  |  2⁻⁵  |  2-5  |  2/5  |  2:5  |  2.5
    2¾  |  23/4  |  234
    x²  |  x₂  |  x2  |  2x
    2(x+3)  |  2x+3  |  (2x)+3
    (2, 7]  |  [2, 7)  |  {2, 7}  |  ]2,7[  |  (2.7]
    g(t)  |  g'(t)  |  g″(t)
    y  |  y'  |  y''  |  |y|  |  ¬y  |  √y  |  y!  |  y*
    p ∧ q  |  p ∨ q  |  p → q  |  p ↔ q  |  p ⊂ q  |  p ⊆ q
    Cu  |  Cu⁺  |  Cu²⁺  |  Cu²⁻
    Br  |  Br-  |  Br+
    The Br- ion is formed  |  The Br ion is formed
    F  |  F♯  |  F♭
    0.3  |  0.3...  |  0.3̅
    while done  |  while !done
    income - tax  |  income + tax  |  income / tax
    Python 3.10  |  Python 3.1
    2.10  |  2.1
    See section 4.20  |  See section 4.2
    007  |  7
    9:30  |  9:3  |  9.3
    1.000  |  1  |  1,000
    x = 2,3  |  x = 2.3
    👍  |  👎
""")

WORDS = cases("""
    Demand rises because the good got cheaper  |  Demand falls because the good got cheaper
    The pressure goes up  |  The pressure drops  |  The pressure hardly drops
    Heat flows into the gas and it expands  |  Heat flows out of the gas and it contracts
    The fox hunts the hare  |  The hare hunts the fox  |  The fox is hunted by the hare
    A square is a rectangle  |  A rectangle is a square
    Wages rise because prices rise fast  |  Prices rise fast because wages rise
    A is not B but C  |  A is not C but B
    A whale is not a fish but a mammal  |  Whales are not mammals but just fish, I guess
    Copper conducts and wood does not  |  Copper does not conduct and wood does
    more than 5  |  less than 5
    It has more mass  |  It has the most mass
    Stir before heating  |  Stir after heating
    All metals conduct  |  Some metals conduct  |  Only metals conduct
    propanol  |  propanal  |  propane  |  propene
    It is a chlorate salt  |  It is a chlorite salt
    The product is chloroethane  |  The product is chloromethane
    It has cysteine in it  |  It has cystine in it
    go  |  goes  |  going  |  went
    0.1 M  |  0.1 m
    p = m v  |  P = m V
    Le bois brûle  |  Le bois ne brûle pas  |  Le bois ne brûle jamais
    C'est soluble  |  Ce n'est pas soluble
    Il y a de l'air  |  Il n'y a pas d'air
    un poisson  |  un poison
    La sal se disuelve  |  La sal nunca se disuelve
    Металл проводит ток  |  Металл не проводит ток
    Su kaynar  |  Su kaynamaz
    Vesi siirtyy soluun  |  Vesi siirtyy solusta
    Der Preis steigt, weil es wenig gibt  |  Der Preis sinkt, weil es wenig gibt
    कल  |  काल  |  कील  |  कुल
    ปา  |  ป่า  |  ป้า
    عَلِمَ  |  عُلِمَ
    má  |  mà  |  ma
    铁在水里会生锈  |  铁在水里不会生锈
    温度升高所以压力增大  |  温度升高所以压力减小
    猫追狗  |  狗追猫
    鉄は水に浮きます  |  鉄は水に浮きません
    ราคาเพิ่มขึ้นเพราะของน้อย  |  ราคาลดลงเพราะของน้อย
""")

SAME = cases("""
    0.25  |  .25  |  0.250  |  0,25  |  ０.２５  |  ٠٫٢٥  |  0.25.
    -0.5  |  –.5  |  −0,50
    12000  |  12,000  |  12 000  |  12,000.00  |  12'000
    2500000  |  2,500,000  |  2.500.000
    It is 2.10 m  |  it is 2.1m  |  It is 2,1 m.
    It costs $3.50  |  It costs $3.5
    4.50  |  4.5  |  4,5
    x² + 1  |  x^2+1
    ¾  |  3/4
    H₂SO₄  |  H2SO4
    x ≤ 3  |  x<=3
    [2,7)  |  [2, 7)
    f′(x)  |  f'(x)  |  f’(x)
    Elle fond vite  |  elle fond vite.  |  Elle  Fond vite
    Вода  |  вода
    水会蒸发。  |  水会蒸发
""")

HARMLESS = cases("""
    5 km  |  It is 5 kilometres
    10 °C  |  ten degrees Celsius
    No, it will not light  |  It does not light  |  It doesn't light!
    The mass increases  |  Mass incresaes  |  "The mass increases"  |  - the mass increasses
    It is a well-known metal: iron  |  A well known metal, iron?
    The plants' roots drink  |  The plant roots drink
    It is magnetic—iron sticks  |  It is magnetic, iron sticks
    Elle fond !  |  « Elle fond »  |  Elle fond
    水蒸发了，盐留下  |  水蒸发了、盐留下！
""")


@pytest.mark.parametrize("answers", DETAILS, ids=str)
def test_a_detail_parts_answers_at_every_level(answers):
    assert [len(set(level)) for level in alike(answers)] == [len(answers)] * 5


@pytest.mark.parametrize("answers", WORDS, ids=str)
def test_another_word_or_order_parts_groups_at_any_fineness(answers):
    for fineness in FINENESSES:
        assert len(set(alike(answers, fineness=fineness).groups)) == len(answers)


@pytest.mark.parametrize("answers", SAME, ids=str)
def test_other_ways_to_type_it_are_twins(answers):
    assert set(alike(answers, "en").twins) == {0}


@pytest.mark.parametrize("answers", HARMLESS, ids=str)
def test_what_is_harmless_leaves_near_twins(answers):
    assert set(alike(answers, "en").near_twins) == {0}


def test_answers_in_other_words_may_share_a_group():
    for answers in (
        ["I think a magnet is the one, e.g. a well-known kind", "A magnet"],
        ["太阳把水晒干了", "液体受热变成气体"],
        ["Le soleil chauffe la flaque", "Elle devient de la vapeur"],
        ["", " "],
    ):
        assert len(set(alike(answers).groups)) == 1


def test_numbers_are_read_in_the_language_of_the_class():
    assert alike(["1.000", "1000", "1,000", "1", "1,0"], "de").twins.tolist() == [0, 0, 1, 2, 2]
    assert alike(["kaksi metriä", "2 m", "kolme metriä"], "fi").groups.tolist() == [0, 0, 1]
    assert figures("CO₂ fell by .50 to –1,200") == {"co2", "0.5", "-1200"}


def test_the_reference_in_another_spelling_has_its_credit():
    credit = ShortAnswerModel("What share?", ["0.75"], ["0.75", ".75", "0,750", "7.5"]).predict()
    assert credit[0] == credit[1] == credit[2] > 0.9 > 0.5 > credit[3]


def test_a_word_keeps_its_vowel_marks():
    assert words("पानी गरम है") == ["पानी", "गरम", "है"]


def test_near_twins_differ_only_in_what_cannot_change_a_mark():
    grouping = alike(
        [
            "The rock scratches the penny because it is harder.",
            "the rock scratches the penny because it is harder",
            "The rock scrathces the penny because it is harder.",
            "Because it is harder, the rock just scratches a penny!",
            "The penny scratches the rock because it is harder.",
            "The rock scratches the penny because it is softer.",
            "It is an alkane",
            "It is an alkene",
        ]
    )
    assert grouping.twins.tolist() == [0, 0, 1, 2, 3, 4, 5, 6]
    assert grouping.near_twins.tolist() == [0, 0, 0, 0, 1, 2, 3, 4]


def test_opposed_answers_are_of_kinds_of_their_own():
    answers = ["The sun dries it up slowly", "Cold air turns vapour into drops", "", " "]
    vectors, priors = np.ones((4, 1), np.float32), np.zeros(4)
    assert group_answers(answers, vectors, priors, "en").groups.tolist() == [0, 0, 1, 1]
    grouping = group_answers(answers, vectors, priors, "en", verdicts=np.array([0, 1, 0, 1]))
    assert grouping.groups.tolist() == [0, 1, 2, 2]
    assert grouping.kinds.tolist() == [0, 1, BLANK, BLANK]


@pytest.mark.parametrize("references", [[], ["The current grows because resistance is lower."]])
def test_the_real_encoder_does_not_join_opposites_through_a_third_answer(references):
    answers = [
        "The current grows because resistance is lower.",
        "The current shrinks because resistance is lower.",
        "With less resistance in the circuit, the current through it changes a lot.",
        "The current grows because the resistance is lower",
    ]
    vectors = ShortAnswerModel("Why?", references, answers).vectors()
    for fineness in FINENESSES:
        model = ShortAnswerModel("Why?", references, answers, vectors=vectors, fineness=fineness)
        assert model.groups()[1] != model.groups()[0] == model.groups()[3]


@pytest.mark.parametrize("seed", range(6))
def test_no_group_holds_an_answer_and_a_small_edit_of_it(seed, monkeypatch):
    monkeypatch.setattr(linkage, "MAX_TREE", 50)
    chance = random.Random(seed)
    letters = ["bdfgklmnprstv", "бвгджзклмн", "कखगचजतदनपम"][seed % 3]
    vocabulary = sorted({"".join(chance.choices(letters, k=6)) for _ in range(300)})
    families = []
    for _ in range(25):
        other, *said = chance.sample(vocabulary, chance.randint(3, 15))
        place = chance.randrange(1, len(said))
        start, rest = said[:place], said[place:]
        edits = [said, [*start, other, *rest], [*start, other, *rest[1:]], [*rest, *start]]
        families.append([" ".join(edit) for edit in edits])
    answers = [answer for family in families for answer in family * chance.randint(1, 3)]
    vectors = np.random.default_rng(seed).normal(0, 0.02, (len(answers), 8)).astype(np.float32)
    for fineness in FINENESSES:
        groups = group_answers(answers, vectors, np.zeros(len(answers)), "en", fineness).groups
        group_of = dict(zip(answers, groups, strict=True))
        assert all(len({group_of[answer] for answer in family}) == 4 for family in families)
        assert len(set(groups)) < len(families)


def test_any_sign_counts():
    blocks = [range(0x2190, 0x2300), range(0x2600, 0x2700), range(0x20A0, 0x20C0)]
    signs = random.Random(0).sample([chr(code) for block in blocks for code in block], 150)
    answers = ["left right", *(f"left {sign} right" for sign in signs)]
    assert len(set(alike(answers).kinds)) == len(answers)


def test_numbers_are_twins_only_if_they_are_equal():
    chance = random.Random(0)
    values = [chance.randint(-300, 300) * 10 ** chance.randint(0, 6) / 100 for _ in range(60)]
    written = [
        (value, f"{form} kg")
        for value in values
        for form in (f"{value}", f"{value:,.2f}", f"{value:.2f}".replace(".", ","))
    ]
    twins = alike([text for _, text in written], "en").twins
    for first, second in combinations(range(len(written)), 2):
        assert (twins[first] == twins[second]) == (written[first][0] == written[second][0])


@pytest.mark.parametrize("piece", ["1+2-", "z", "1,", "(", " '", "!", "\u0301\u0323", "ab "])
def test_the_longest_answers_are_told_apart_by_their_last_sign(piece):
    """In quadratic time, each of these takes minutes."""
    long = "x" + piece * (196_000 // len(piece))
    assert alike([f"{long} <", f"{long} >"], "en").groups.tolist() == [0, 1]


def test_very_long_answers_that_differ_only_at_the_end_stay_apart():
    sums = "1+2-" * 49_000
    groups = alike([sums + "3", sums + "4", sums + "3"]).groups
    assert groups[0] == groups[2] != groups[1]


@pytest.mark.parametrize("fineness", [-2, 0])
def test_brief_answers_that_go_the_right_way_share_no_group_with_the_wrong_way(fineness):
    right = ["The price rises.", "It goes up", "It gets more expensive", "Higher price"]
    wrong = ["It falls.", "It gets cheaper", "Nothing happens to it", "The price collapses"]
    model = ShortAnswerModel(
        "What happens to the price of wheat after a bad harvest, and why?",
        ["The price rises because the supply of wheat is smaller."],
        [*right, *wrong],
        fineness=fineness,
    )
    assert not set(model.groups()[:4]) & set(model.groups()[4:])


def test_answers_with_first_predictions_far_apart_share_no_group():
    answers = ["The sun dries it up slowly", "Cold air turns vapour into drops"]
    vectors = np.ones((2, 1), np.float32)
    for priors, count in (([0.15, 0.3], 1), ([0.15, 0.55], 2)):
        assert len(set(group_answers(answers, vectors, np.array(priors), "en").groups)) == count
