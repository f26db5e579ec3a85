"""Questions that only ask who the student is: "What is your name?", but not "Name a metal"."""

import re
import unicodedata
from collections.abc import Sequence

from essaygrade.answers.readers.tables.headers import Meaning, reads_as_question, split_worth

EMAIL = re.compile(r"[^\s@]+@[^\s@]+")

# A header asks who the student is if it is made of nothing but these words.
_WORDS = {
    Meaning.EMAIL: """email emailaddress mail gmail sähköposti sähköpostisi sähköpostiosoite
        sähköpostiosoitteesi emailadresse emailadres epost epostadress epostadresse mejl mejladress
        correo courriel eposta почта почты пошта البريد بريدك""",
    Meaning.STUDENT_ID: """studentid studentnumber username matric matriculation opiskelijanumero
        opiskelijanumerosi matrikelnummer studentnummer studentennummer leerlingnummer elevnummer
        studienummer matrícula matricule matricola legajo indeksu albumu nim nis nisn mssv""",
    Meaning.NAME: """name names fullname nimi nimesi namn navn naam nombre nombres nom nome isim
        adsoyad nama név neve neved имя фио піб імя ім ονοματεπώνυμο όνομα tên الاسم اسم اسمك שם
        שמך heißt heißen heter hedder heet llamas llama appelles appelez chiami nazywasz зовут""",
    Meaning.FIRST_NAME: """firstname forename etunimi etunimesi vorname vornamen förnamn fornavn
        voornaam prénom prénoms imię jméno ad adı adın adınız prenume""",
    Meaning.LAST_NAME: """lastname surname sukunimi sukunimesi nachname nachnamen familienname
        efternamn etternavn efternavn achternaam apellido apellidos sobrenome apelido cognome
        nazwisko příjmení soyad soyadı soyadın soyadınız nume фамилия фамилию прізвище họ""",
    Meaning.OTHER: """class period section language luokka klasse klass klas clase grupo curso
        classe groupe turma gruppe klasa sınıf kelas lớp класс группа""",
}
_STUDENT = """student students pupil learner candidate roll registration index admission
    enrolment enrollment university school étudiant élève estudiante alumno alumna aluno studente
    studenta öğrenci siswa mahasiswa студента студенческого ученика الطالب الطالبة الجامعي"""
_NUMBER = """id number no num nr code identification numéro número código numer numarası numaranız
    nomor номер رقم الرقم"""
_FILLERS = """what whats is are in your my please enter write type give provide state here below
    full complete first given last family and or official preferred address e s which
    mikä on kirjoita anna koko oma ja etu wie was ist lautet du sie dein deine deinen ihr ihre ihren
    bitte gib geben ein an vollständiger vollständigen voller vor und adresse vad är ditt din ange
    skriv för och fullständigt hva hvad er dit og fullt fulde wat hoe je jouw uw volledige voor en
    cuál cómo es tu tus su sus te se escribe escriba ingresa ingrese por favor completo completos y
    de del dirección electrónico quel quelle est sont votre vos ton ta t vous comment et d l
    complet famille indiquez entrez qual é o seu sua teu digite do endereço come ti il tuo la tua
    inserisci di indirizzo jak się twoje podaj i adres vaše ve nedir ne lengkap anda teljes și
    как вас тебя ваше ваша ваш твоё введите укажите отчество и та я адрес электронная электронной
    và của bạn ما هو الكامل الثلاثي الرباعي الإلكتروني מלא מה"""
# Languages without spaces between words.
_UNSPACED = {
    Meaning.EMAIL: "メールアドレス|メール|[电電]子[邮郵][件箱]|[邮郵]箱|이메일(?:주소)?|อีเมล",
    Meaning.STUDENT_ID: "学籍番号|学生番号|出席番号|[学學][号號]|학번|รหัสนัก(?:ศึกษา|เรียน)",
    Meaning.NAME: "氏名|お?名前|姓名|名字|이름|성명|ชื่อ(?:(?:นาม)?สกุล)?",
    Meaning.OTHER: "クラス|班[级級]",
}
_BEFORE = "[请請]?(?:[输輸]入|填[写寫])?(?:[你您]的|あなたの|[学學]生)?"
_AFTER = (
    "(?:は(?:何ですか)?|を(?:入力して|書いて|教えて)ください|是什[么麼]|을입력하세요|은무엇입니까)?"
)
_LONGEST = 120
_ASIDE = re.compile(r"\([^()]*\)|^\d{1,2}[.)]|(?i:\bof (?:the )?(?=student|pupil|candidate))")
_NAME = re.compile(r"[^\W\d_][\w'’.-]*,?(?: [^\W\d_][\w'’.-]*,?){1,4}")
_STUDENT_NUMBER = re.compile(r"[A-Za-z]{0,3}\d{5,12}[A-Za-z]?")
_ABOUT_ANOTHER = re.compile(
    r"^(?:who|whose|whom|which|name|list|give)\b|\b(?:of|the)\b|[-+*/×=^]\s?\d", re.IGNORECASE
)
_ABOUT_ANY = re.compile(r"\b(?:an|example)\b", re.IGNORECASE)


def _words(text: str) -> set[str]:
    """Without case or accents, which people leave out."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    bare = "".join(one for one in letters if not unicodedata.combining(one))
    return set(re.findall(r"[^\W_]+", re.sub(r"\be[- ](?=mail|post)", "e", bare)))


_BY_MEANING = {meaning: _words(words) for meaning, words in _WORDS.items()}
_STUDENT_WORDS, _NUMBER_WORDS = _words(_STUDENT), _words(_NUMBER)
_KNOWN = _words(_FILLERS).union(_STUDENT_WORDS, _NUMBER_WORDS, *_BY_MEANING.values())


def identity_asked(header: str) -> Meaning | None:
    """Which part of a student's identity it asks for. A class or the like is `OTHER`."""
    if len(header) > _LONGEST or split_worth(header)[1]:
        return None
    wording = _ASIDE.sub("", unicodedata.normalize("NFKC", header))
    unspaced = re.sub(r"[\s?:*.。/-]", "", wording)
    for meaning, noun in _UNSPACED.items():
        if re.fullmatch(f"{_BEFORE}(?:{noun}){_AFTER}", unspaced):
            return meaning
    words = _words(wording)
    if not words <= _KNOWN:
        return None
    found = [meaning for meaning, nouns in _BY_MEANING.items() if words & nouns]
    # "What is email?" asks for a definition, and "What is your email?" does not.
    if words & {"what", "whats", "which"} and "your" not in words:
        return None
    if not found:
        is_students = words & _STUDENT_WORDS or {"your", "id"} <= words
        return Meaning.STUDENT_ID if words & _NUMBER_WORDS and is_students else None
    if found[0] in (Meaning.EMAIL, Meaning.STUDENT_ID):
        return found[0]
    if Meaning.OTHER in found or words & {"school", "university"}:
        return Meaning.OTHER if found == [Meaning.OTHER] or "and" not in words else Meaning.NAME
    is_first = Meaning.FIRST_NAME in found or bool(words & {"first", "given"})
    is_last = Meaning.LAST_NAME in found or bool(words & {"last", "family", "famille"})
    # "Nom et prénom", "Nombre y apellidos" and "Vor- und Nachname" ask for both.
    if is_first == is_last or len(found) > 1 or words & {"etu", "vor", "for", "voor"}:
        return Meaning.NAME
    return Meaning.FIRST_NAME if is_first else Meaning.LAST_NAME


def identity_shown(
    header: str, cells: Sequence[str], *, is_unmarked: bool = False
) -> Meaning | None:
    """What a column in an unknown language plainly holds, being different for nearly everyone.

    Answers can be names too, so it must be worth no points or not be headed like a question.
    """
    filled = [cell for cell in cells if cell]
    if len(filled) < max(2, len(cells)) or 3 * len(set(filled)) < 2 * len(filled):
        return None
    if all(map(EMAIL.fullmatch, filled)):
        return None if _ABOUT_ANY.search(header) and reads_as_question(header) else Meaning.EMAIL
    if _ABOUT_ANOTHER.search(header) or (reads_as_question(header) and not is_unmarked):
        return None
    if all(map(_STUDENT_NUMBER.fullmatch, filled)) and len(set(map(len, filled))) == 1:
        return Meaning.STUDENT_ID
    return Meaning.NAME if 5 * sum(map(_is_name, filled)) >= 4 * len(filled) else None


def _is_name(cell: str) -> bool:
    is_shaped = len(cell) < _LONGEST and _NAME.fullmatch(cell)
    return bool(is_shaped) and cell[0].isupper() and cell.split()[-1][0].isupper()
