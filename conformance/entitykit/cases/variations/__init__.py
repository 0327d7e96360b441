"""Plain cases run again under conditions in which their answers must not change. One variation multiplies them all."""

from entitykit.cases.variations.ballast import DENSE, Buried
from entitykit.cases.variations.base import Variation, varied
from entitykit.cases.variations.staleness import Repeated, SameHome
from entitykit.cases.variations.twins import Twins

__all__ = ["DENSE", "Buried", "Repeated", "SameHome", "Twins", "Variation", "varied"]
