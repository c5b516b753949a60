"""A colour for each of Dolgopolsky's sound classes, light enough for dark text."""

from functools import lru_cache

from gpualign.phonetics.classes import model_class
from gpualign.phonetics.readers import IpaReader

#: By class: what it holds, and its colour.
LEGEND = {
    "P": ("labial obstruents", "#a9c7f5"),
    "T": ("dental obstruents", "#9fdfe0"),
    "K": ("velars and affricates", "#f3a9a4"),
    "S": ("sibilants", "#f7e58b"),
    "H": ("laryngeals", "#dcc7a6"),
    "M": ("labial nasals", "#c9e59a"),
    "N": ("other nasals", "#98dba8"),
    "R": ("liquids", "#fbc687"),
    "W": ("w and v", "#d1b8f0"),
    "J": ("palatal glides", "#f5b9e0"),
    "V": ("vowels", "#e4e4e4"),
    "1": ("tones", "#b9c2cc"),
}


@lru_cache(maxsize=1 << 12)
def colour_of(segment: str) -> str:
    """Empty for a gap, a morpheme mark or an unknown symbol."""
    names = [model_class(found.sound, "dolgo") for found in IpaReader().read(segment)]
    return next((LEGEND[name][1] for name in names if name in LEGEND), "")
