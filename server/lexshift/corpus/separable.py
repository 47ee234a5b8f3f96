"""German and Dutch verbs whose particle stands apart, as *anrufen* does in "sie ruft ihn an"."""

from collections.abc import Sequence

from lexshift.corpus.spelling import reformed
from lexshift.corpus.words import dictionary, lemma

_PARTICLES = {
    "de": "ab an auf aus auseinander bei bevor dar davon dazu durch ein empor entgegen entlang "
    "fehl fern fest fort frei gegenüber heim her herab heran herauf heraus herbei herein herum "
    "herunter hervor herüber hin hinab hinauf hinaus hinein hinunter hinweg hinzu hinüber hoch "
    "inne kennen los mit nach nahe nieder preis stand statt teil theil um umher unter vor voran "
    "voraus vorbei vorüber wahr weg weiter wieder zu zurecht zurück zusammen über überein",
    "nl": "aan achter af bij binnen buiten deel dicht door in langs los mee na neer om onder op "
    "open over plaats rond samen tegen terug thuis toe uit vast voor voorbij voort vrij waar weg",
}
PARTICLES = {language: frozenset(words.split()) for language, words in _PARTICLES.items()}
# A clause may end at one of these with no comma.
CONJUNCTIONS = {"de": ("und", "oder", "aber", "wie", "als"), "nl": ("en", "of", "maar", "om")}
_BEFORE_AN_INFINITIVE = ("zu", "te")
# These look like verbs, but far more often are articles and pronouns.
_NO_VERBS = frozenset(["sein", "einen", "meinen", "zijn"])


def separated_verb(clause: Sequence[str], language: str) -> tuple[int, str] | None:
    """The place and the whole lemma of the verb that owns a clause's last word, if one does."""
    particle, known = reformed(clause[-1], language), dictionary(language)
    for place in reversed(range(len(clause) - 1)):
        word = clause[place]
        if place and (word[0].isupper() or clause[place - 1] in _BEFORE_AN_INFINITIVE):
            continue
        base = lemma(word.lower(), language)
        is_participle = word.startswith("ge") and not base.startswith("ge")
        if base.endswith("n") and base not in _NO_VERBS and not is_participle:
            verb = particle + base
            if known.get(verb) == verb:
                return place, verb
    return None
