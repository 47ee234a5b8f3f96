"""Common abbreviations whose full stop ends no sentence, beyond those that the splitter knows."""


def _words(written: str) -> frozenset[str]:
    return frozenset(written.split())


_TITLES = _words("dr prof mr mrs st mme mlle")
# They stand before a name or another word, and hardly ever at a sentence's end.
_BEFORE_A_WORD = {
    "bg": "ул бул гр пл проф доц акад ген св вж напр т.е т.нар",
    "ca": "sr sra srs dra av mn ex",
    "cs": "ing mgr doc sv tzv např tj resp ul nám gen srov",
    "da": "hr frk skt kgl bl.a f.eks dvs jf ca pga",
    "de": "vgl d.h sog geb gest hl frl hrn mad gebr kgl königl kaiserl bzgl evtl ggf inkl "
    "lt dipl ing sr se ew u.a z.t v.a resp hrsg",
    "el": "κ κα δρ αγ βλ π.χ δηλ καθ οδ",
    "en": "gov capt cpt sen rep rev revd hon maj sgt cpl adm brig cmdr comdr lieut messrs mt ft "
    "pres supt secy asst atty fr wm thos chas geo jas jno benj saml robt i.e cf viz",
    "es": "sr sra sres srta dra dña sto sta gral lic ing av avda excmo ilmo fr ej p.ej",
    "fi": "esim ks vrt ns mm hra tri toht",
    "fr": "mgr mmes mlles ste pr bd boul c.-à-d",
    "hbs": "sv tzv npr tj ul gđa gosp",
    "hu": "id ifj özv pl ún ill kb szt vö",
    "is": "hr sr t.d þ.e sbr skv u.þ.b m.a",
    "it": "sig sigg dott avv ing on mons geom rag cav cfr",
    "nb": "hr frk bl.a f.eks dvs jf ca pga kgl",
    "nl": "dhr mevr mej bijv o.m d.w.z vgl zgn jhr",
    "nn": "hr frk m.a t.d dvs jf ca pga kgl",
    "pl": "ks hr inż mgr doc płk mjr ppłk al pl tj zob por im",
    "pt": "dra srs exmo exma sto sta eng cf",
    "ro": "dl dna dra str bd sf ing gen",
    "ru": "им ул пер просп пр-т пл наб бул пос дер ст гор оз р-н проф акад доц тов гр св преп кн "
    "ген полк кап лейт зав зам нач см ср напр т.е т.к т.н англ нем фр франц лат греч рус итал",
    "sk": "ing mgr doc sv tzv napr tj resp ul nám gen",
    "sl": "ga sv npr tj ul mag",
    "sv": "hr frk t.ex bl.a dvs jfr s.k kungl f.d",
    "tr": "doç av sn cad sok mah bkz örn alb gen",
    "uk": "ім вул пров просп пл бульв смт сел ст оз проф акад доц тов гр св кн ген полк зав заст "
    "див пор напр т.зв англ нім фр лат укр рос",
}
# They are also words, or may end a sentence, so they join only a number.
_BEFORE_A_NUMBER = _words(
    "no nos nr nro núm n° vol vols pp p art arts ch chap chapt sec sect fig figs ed op par para "
    "approx ca jan feb mar apr jun jul aug sep sept oct nov dec bd bde abs abb kap anm tab taf "
    "ziff pag pág págs cap str sid bls kl стр рис табл гл т тт ч ст кв корп д вып изд мал вип арк "
    "σελ αρ"
)
# "им." and "пер." are words too. Before one of these words, a sentence has ended.
_OPENING_WORDS = _words(
    "я ты он она оно они мы вы это но а и в на не что как так вот тогда потом когда если там тут "
    "ти він вона воно вони ми ви це але у що як тоді потім коли якщо "
    "the he she it they we i but and this there in "
    "der die das er sie es ich wir aber und"
)
# After a number these are units and counts, as in "5 см." and "10 ft.", and may end a sentence.
_UNITS = _words("см ст гр ft mm")

_BY_LANGUAGE = {code: _TITLES | _words(own) for code, own in _BEFORE_A_WORD.items()}


def goes_on(before: str, word: str, following: str, language: str) -> bool:
    """Whether a sentence goes on after `word` and its full stop. All three are in lower case."""
    if following[:1].isdigit() and word in _BEFORE_A_NUMBER:
        return True
    return (
        word in _BY_LANGUAGE.get(language, _TITLES)
        and following not in _OPENING_WORDS
        and not (word in _UNITS and before[-1:].isdigit())
    )
