"""Tells when a text is plainly not English. In doubt, it is English."""

import re
import unicodedata

_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+|\$[^$\n]*\$", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset(
    """the and you your that this with for are is it of to have has not but what how can be
    if or they we my at from just like about would there means mean say use here when which
    its it's yes sure try one some more out up get know really thanks sorry should""".split()  # noqa: SIM905
)
# Common words of other languages in Latin script, leaving out those that English also uses.
_FOREIGN = frozenset(
    """el los las que qué una unos por para como cómo pero más muy es está estás estoy eres del tu
    te su sus lo se de en un la si sí con puedes puedo tienes esto eso hola gracias cuando también
    le les des du une est et je vous nous il elle pas ne ce cette dans avec sur qui suis très mais
    ça être peux peut tes ton aux où
    der das und ist nicht ich dich dir ein eine einen zu mit auf für sich auch wie wenn oder aber
    kann kannst bist sind dem den dass sehr mir wir es sie deine
    não você uma os em ao seu sua isso muito são é com
    che di non sono della per gli questo più ti sei anche è puoi
    het een niet ik van dat voor zijn jij maar ook als je op
    och att är inte jag det på som för og ikke jeg til med
    nie się jest że na jak czy ale jestem
    bir ve bu için çok ama değil daha sen
    yang dan tidak ini itu untuk saya kamu anda dengan bisa aku
    ang ng mga ako hindi ikaw sa ka hai hain nahi aap kya mein ke ki
    của và là không bạn tôi có được một și să nu kwa ya ni""".split()  # noqa: SIM905
)


def clearly_not_english(text: str) -> bool:
    """Slang, code, maths and a language lesson given in English all count as English."""
    words = _WORD.findall(unicodedata.normalize("NFKC", _NOT_PROSE.sub(" ", text)).casefold())
    letters = "".join(words)
    if letters.isascii() and len(_FOREIGN.intersection(words)) < 3:
        return False  # The usual case, in which neither test below can hold.
    english = sum(word in _ENGLISH for word in words)
    # Greek letters that stand alone are maths.
    other_script = sum(
        not _latin(letter) and (len(word) > 1 or not "α" <= letter <= "ω")
        for word in words
        if not word.isascii()
        for letter in word
    )
    if other_script >= 6 and other_script > 0.6 * len(letters):
        return english < 3 or english < 0.08 * len(words)
    foreign = [word for word in words if word in _FOREIGN]
    return (
        len(set(foreign)) >= 3
        and len(foreign) >= 0.15 * len(words)
        and english <= 0.04 * len(words)
    )


def _latin(letter: str) -> bool:
    return letter <= "\u024f" or "\u1e00" <= letter <= "\u1eff"
