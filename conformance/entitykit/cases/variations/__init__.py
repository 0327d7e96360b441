"""Plain cases run again under conditions in which their answers must not change. One variation multiplies them all."""

from entitykit.cases.variations.ballast import DENSE, Buried, aligned
from entitykit.cases.variations.base import Variation, varied
from entitykit.cases.variations.spelling import spelled
from entitykit.cases.variations.staleness import Careless, Insistent, Repeated, SameHome, rewrite
from entitykit.cases.variations.twins import Twins

__all__ = [
    "DENSE",
    "Buried",
    "Careless",
    "Insistent",
    "Repeated",
    "SameHome",
    "Twins",
    "Variation",
    "aligned",
    "rewrite",
    "spelled",
    "varied",
]
