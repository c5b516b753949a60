"""Standard lists of concepts, and how a word list's own glosses are matched with them."""

import re
from collections.abc import Sequence

#: The 40 most stable of the Swadesh 100 (Holman et al. 2008), by number.
ASJP_ITEMS = {
    1: "I", 2: "you", 3: "we", 11: "one", 12: "two", 18: "person", 19: "fish", 21: "dog",
    22: "louse", 23: "tree", 25: "leaf", 28: "skin", 30: "blood", 31: "bone", 34: "horn",
    39: "ear", 40: "eye", 41: "nose", 43: "tooth", 44: "tongue", 47: "knee", 48: "hand",
    51: "breast", 53: "liver", 54: "drink", 57: "see", 58: "hear", 61: "die", 66: "come",
    72: "sun", 74: "star", 75: "water", 77: "stone", 82: "fire", 85: "path", 86: "mountain",
    92: "night", 95: "full", 96: "new", 100: "name",
}  # fmt: skip

#: Their concept sets in the Concepticon (List et al., CC BY 4.0), the closest first.
_CONCEPTICON = {
    "I": (1209,), "you": (1215,), "we": (1212,), "one": (1493,), "two": (1498,), "person": (683,),
    "fish": (227,), "dog": (2009,), "louse": (1392,), "tree": (906,), "leaf": (628,),
    "skin": (763,), "blood": (946,), "bone": (1394,), "horn": (1393,), "ear": (1247,),
    "eye": (1248,), "nose": (1221,), "tooth": (1380,), "tongue": (1205,), "knee": (1371,),
    "hand": (1277,), "breast": (1402,), "liver": (1224,), "drink": (1401,), "see": (1409,),
    "hear": (1408,), "die": (1494, 2101), "come": (1446,), "sun": (1343,), "star": (1430,),
    "water": (948,), "stone": (857,), "fire": (221,), "path": (2252, 2457, 667),
    "mountain": (639,), "night": (1233,), "full": (1429,), "new": (1231,), "name": (1405,),
}  # fmt: skip

_VERBS = ("drink", "see", "hear", "die", "come")
_OTHER_GLOSSES = {
    "I": ("i (first person singular)", "i, me"),
    "you": ("thou", "you (sg)", "you (singular)", "you sg", "you (second person singular)"),
    "we": ("we (first person plural)",),
    "person": ("human being",),
    "horn": ("horn (anatomy)",),
    "breast": ("breasts",),
    "path": ("road",),
}
#: The rest of the Swadesh 100.
_SWADESH = frozenset(
    "this that who what not all many big long small woman man bird seed root bark flesh grease egg "
    "tail feather hair head mouth claw foot belly neck heart eat bite know sleep kill swim fly walk "
    "lie sit stand give say moon rain sand earth cloud smoke ash burn red green yellow white black "
    "hot cold good round dry".split()
)
_BASIC = _SWADESH | {name.casefold() for name in ASJP_ITEMS.values()}


def _plain(gloss: str) -> str:
    """In lower case, without a list's number in front, and with one kind of bracket."""
    gloss = re.sub(r"^\d+[._ ]+|\.", "", gloss.casefold()).replace("_", " ")
    return " ".join(gloss.replace("[", "(").replace("]", ")").split())


def is_basic_gloss(text: str) -> bool:
    return re.sub(r"^(to|the|an?) | \(.*", "", _plain(text)) in _BASIC


def _glosses_of(item: str) -> list[str]:
    """An item's glosses, the closest first. "To fish" and "the drink" would be other concepts."""
    frames = ("to {}", "{} (v)", "{} (verb)")
    if item not in _VERBS:
        frames = ("the {}", "{} (n)", "{} (noun)")
    name = item.casefold()
    return [name, *(frame.format(name) for frame in frames), *_OTHER_GLOSSES.get(item, ())]


def asjp40(concepts: Sequence[str], concepticon_ids: Sequence[str] | None) -> dict[str, list[str]]:
    """For each of ASJP's items, the concepts that stand for it: by Concepticon ID, or else by gloss."""
    by_key: dict[str, list[str]] = {}
    for concept, number in zip(concepts, concepticon_ids or [""] * len(concepts), strict=True):
        by_key.setdefault(f"#{number}" if number else _plain(concept), []).append(concept)
    found = {}
    for item, numbers in _CONCEPTICON.items():
        keys = [*(f"#{number}" for number in numbers), *_glosses_of(item)]
        found[item] = next((by_key[key] for key in keys if key in by_key), [])
    return found
