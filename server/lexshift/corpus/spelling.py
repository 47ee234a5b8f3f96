"""Which spellings are one word's: letters that are the same, and regular old spellings."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import regex

from lexshift.text.usage import plain_word

# Letters of old print and of other keyboards, which are one letter in every language.
_SAME_EVERYWHERE = {
    **{f"{old}\u0364": new for old, new in zip("aouAOU", "äöüÄÖÜ", strict=True)},
    "ꝛ": "r",
    "’": "'",
    "ʼ": "'",
    "•": "·",
    "‧": "·",
    "∙": "·",
}
_OTHER_LETTER = re.compile("|".join(_SAME_EVERYWHERE))
# Marks that only teaching texts print: Cyrillic stress, and Hebrew and Arabic vowels.
_OPTIONAL_MARKS = regex.compile(
    r"(?<=\p{Cyrillic})[\u0300\u0301]|(?<=[\p{Hebrew}\p{Arabic}])[\p{Mn}\u0640]+"
)
_SERBIAN_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_SERBIAN_LATIN = "a,b,v,g,d,đ,e,ž,z,i,j,k,l,lj,m,n,nj,o,p,r,s,t,ć,u,f,h,c,č,dž,š"
_SERBIAN = dict(zip(_SERBIAN_CYRILLIC, _SERBIAN_LATIN.split(","), strict=True))
_SAME_LETTERS: dict[str | None, dict[int, Any]] = {
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),
    "tr": str.maketrans("șȘ", "şŞ"),
    "fa": str.maketrans("يىكة", "ییکه"),
    "ar": str.maketrans("یک", "يك"),
    "hbs": str.maketrans(_SERBIAN | {old.upper(): new.title() for old, new in _SERBIAN.items()}),
}
# OCR and hasty typing put Latin letters into Cyrillic words.
_MIXED_SCRIPTS = regex.compile(r"(?=.*\p{Cyrillic}).*[a-zA-Z]")
_LOOKALIKES = str.maketrans("aceiopxyABCEHIKMOPTX", "асеіорхуАВСЕНІКМОРТХ")
_KEY_LETTERS = str.maketrans({"œ": "oe", "ς": "σ", "\u200c": ""})
_LIGATURES = str.maketrans({"æ": "ae", "ß": "ss"})
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}])\p{Mn}+")
_GREEK_ACCENTS = dict(zip("αεηιουω", "άέήίόύώ", strict=True))

_Rules = list[tuple[re.Pattern[str], str]]


def _rules(written: str) -> _Rules:
    """Read rules such as "th>t ey>ei": a pattern, and what replaces it."""
    return [(re.compile(old), new) for old, new in (rule.split(">") for rule in written.split())]


# Spelling reforms. They are regular enough to be tried on any word, names included.
_REFORMS: dict[str | None, _Rules] = {
    "da": _rules("aa>å"),
    "de": _rules("th>t ey>ei ay>ai (?<=..)niß>nis (?<=...)ir(?=(en|t|te[nmrs]?|ung(en)?)$)>ier"),
    "nb": _rules("aa>å"),
    "nn": _rules("aa>å"),
    "ru": _rules("ѣ>е [іѵ]>и ѳ>ф (?<=.)ъ$>"),
    "bg": _rules("ѣ>е ѫ>ъ (?<=.)[ъь]$>"),
    "sv": _rules("^hv>v fv>v qv>kv w>v"),
}
_NORWEGIAN = "ae>æ ö>ø ä>æ æ>e (?<=[aeiouyæøå])d>t (?<=[aeiouyæøå])g>k (?<=[aeiouyæøå])b>p øi>øy"
# These are tried only on a word that the dictionary lacks, and kept only if it has the result.
_OLD_SPELLINGS: dict[str | None, _Rules] = {
    "da": _rules("ae>æ ö>ø (?<=[gk])j(?=[eæø])> ii>i ee>e"),
    "de": _rules(
        "ß>ss ss>ß ae>ä oe>ö ue>ü y>i c(?=[aoulrt])>k c(?=[eiä])>z dt>t (?<=g)ie(?=b)>i "
        "(?<=[fgh])ie(?=ng)>i aa>a oo>o (?<=[lnr])ck>k (?<=[lnr])tz>z (?<=[lnr])ff>f "
        "(?<=[ae][ui])ff>f ^v(?=[nm])>u (?<=..i)nn$>n mm(?=t)>m"
    ),
    "en": _rules(
        "vv>w (?<=[aeiolr])u(?=[aeio])>v ^v(?=[^aeiou])>u ^i(?=[aeou])>j (?<=..)ie$>y "
        "(?<=...)e$> (?<=..[^aeiou])es$>s (?<=..)ick(?=s?$)>ic (?<=..)ll$>l (?<=.)y(?=.)>i "
        "(?<=.)([bdgmnprt])\\1e(?=s?$)>\\1 (?<=...)eth$>es (?<=...)eth$>s æ>ae æ>e œ>oe œ>e"
    ),
    "es": _rules(
        "ç>z ss>s (?<=[aeiou])x>j ^qu(?=[ao])>cu ph>f v>b b>v z(?=[ei])>c y(?=[^aeiou])>i"
    ),
    "fi": _rules("w>v c(?=[aoulrk])>k x>ks gh>g dh>d"),
    "fr": _rules(
        "œ>oe oe>œ oi(?=(s|t|ent|tre|ss\\w+)$)>ai (?<=..[ae]n)s$>ts y$>i (?<=..)ez$>és "
        "^es(?=[cpt])>é es(?=t)>ê os(?=t)>ô (?<=[aeio])u(?=[aeio])>v ^sç>s ë>è"
    ),
    "it": _rules("j>i (?<=[aeio])u(?=[aeio])>v ^h(?=[aou])> t(?=ion)>z"),
    "la": _rules("æ>ae œ>oe j>i v>u (?<=[aeio])u(?=[aeio])>v ^u(?=[aeio])>v"),
    "nb": _rules(_NORWEGIAN),
    "nl": _rules(
        "sch(?=(e|en)?$)>s y>ij ae>aa ee(?=[^aeiou][aeiou])>e oo(?=[^aeiou][aeiou])>o gh>g"
    ),
    "nn": _rules(_NORWEGIAN),
    "pt": _rules("ph>f th>t y>i ([cflmnpt])\\1>\\1 [cp](?=[tç])>"),
    "ro": _rules("(?<=.)î(?=.)>â"),
    "ru": _rules(
        "аго$>ого яго$>его ыя$>ые ия$>ие (?<=^ра)з(?=[кпстхцчш])>с (?<=^бе)з(?=[кпстхцчш])>с"
    ),
    "sv": _rules(
        "(?<=[aeiouyåäölr])f(?=$|[st])>v dt>t dt>tt (?<=[aeo]r)ne$>na e(?=[lr][^aeiou])>ä"
    ),
}
# Endings that two standard spellings of one lemma differ in, and the least letters before them.
_VARIANT_ENDINGS: dict[str | None, list[tuple[str, str, int]]] = {
    "de": [("ss", "ß", 2), ("ilfe", "ülfe", 1)],
    "en": [
        *[("our", "or", 3), ("ourable", "orable", 3), ("ourite", "orite", 3), ("tre", "ter", 3)],
        *[("ise", "ize", 4), ("isation", "ization", 4), ("yse", "yze", 3), ("xion", "ction", 4)],
        *[("fence", "fense", 2), ("tence", "tense", 3), ("cence", "cense", 2), ("ogue", "og", 4)],
        *[("shew", "show", 0), ("gramme", "gram", 0), ("ick", "ic", 4)],
    ],
    "ru": [("нье", "ние", 3), ("тье", "тие", 4)],
}
# These lead from today's spelling to an older one, but also to other words: "Brod", and "Rad".
_POSSIBLE_SPELLINGS: dict[str | None, _Rules] = {
    "de": _rules(
        "ss>ß ß>ss (?<=...)t(?=(e[nms]?|s)?$)>d (?<=[aeiou])f(?=[aeiou])>ph ^f>ph i(?=l[ft])>ü "
        "ü(?=l[ft])>i äu>eu"
    ),
}
_MOST_RULES_AT_ONCE = 2
_LONGEST_RESPELT = 40


def standard_letters(word: str, language: str | None) -> str:
    """A word with one character for each letter of its language. Letter case is kept."""
    if word.isascii() and word.isalnum():
        return word
    word = _OTHER_LETTER.sub(lambda match: _SAME_EVERYWHERE[match[0]], plain_word(word))
    word = _OPTIONAL_MARKS.sub("", word)
    if language != "hbs" and _MIXED_SCRIPTS.match(word):
        word = word.translate(_LOOKALIKES)
    if language == "el":
        word = _monotonic(word)
    return word.translate(_SAME_LETTERS[language]) if language in _SAME_LETTERS else word


def lower_case(word: str, language: str | None) -> str:
    """Lower case by Unicode's rules, which for Turkish pair I with ı."""
    if language == "tr":
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def search_key(form: str) -> str:
    """What a lower-case form is compared by: the same for *cœur* and *coeur*."""
    return form if form.isascii() else form.translate(_KEY_LETTERS)


def skeleton(form: str, language: str | None) -> str:
    """A lower-case form without its accents and old spellings. Different words may share one."""
    form = reformed(search_key(form), language)
    if form.isascii():
        return form
    return _ACCENT.sub("", unicodedata.normalize("NFD", form.translate(_LIGATURES)))


def reformed(form: str, language: str | None) -> str:
    """A lower-case form as the language's spelling reforms would have it: *thür* gives *tür*."""
    for pattern, replacement in _REFORMS.get(language, ()):
        form = pattern.sub(replacement, form)
    return form


def respellings(form: str, language: str | None) -> Iterator[str]:
    """What a lower-case form might be in today's spelling, the smallest changes first."""
    if len(form) > _LONGEST_RESPELT:
        return
    if language == "el":  # capitals carry no accent
        for place, letter in enumerate(form):
            if letter in _GREEK_ACCENTS:
                yield form[:place] + _GREEK_ACCENTS[letter] + form[place + 1 :]
    rules = [
        (pattern, replacement)
        for pattern, replacement in (*_REFORMS.get(language, ()), *_OLD_SPELLINGS.get(language, ()))
        if pattern.search(form)
    ]
    latest, seen = [form], {form}
    for _ in range(min(_MOST_RULES_AT_ONCE, len(rules))):
        changed = (pattern.sub(new, each) for each in latest for pattern, new in rules)
        latest = [each for each in dict.fromkeys(changed) if each not in seen]
        seen.update(latest)
        yield from latest


def variant_spellings(lemma: str, language: str | None) -> Iterator[str]:
    """What the lemma would be in the language's other standard spelling: *color* for *colour*."""
    for first, second, stem in _VARIANT_ENDINGS.get(language, ()):
        for old, new in ((first, second), (second, first)):
            if lemma.endswith(old) and len(lemma) - len(old) >= stem:
                yield lemma.removesuffix(old) + new


def possible_spellings(form: str, language: str | None) -> set[str]:
    """What a lower-case form may once have been, though each may also be another word."""
    rules = _POSSIBLE_SPELLINGS.get(language, ())
    return {pattern.sub(new, form) for pattern, new in rules} - {form}


def _monotonic(word: str) -> str:
    """Greek as written since 1982: one accent, and no breathings."""
    marks = unicodedata.normalize("NFD", word)
    marks = re.sub("[\u0313\u0314\u0345]", "", re.sub("[\u0300\u0342]", "\u0301", marks))
    return unicodedata.normalize("NFC", marks)
