"""Whether a text is at a level."""

from ..rules.levels import Level, Rating
from ..rules.outcomes import Reason
from ..rules.words import Vocabulary
from .item import Item
from .settings import VerdictSettings


def missed_by(
    rating: Rating, vocabulary: Vocabulary, target: Level, settings: VerdictSettings
) -> Reason | None:
    """The classifier and the vocabulary must both agree, so that neither can be gamed."""
    if rating.level > target:
        return Reason.TOO_HARD
    if vocabulary.share_above(target) > settings.max_hard_share:
        return Reason.HARD_WORDS
    if rating.level < target and settings.accept == "exact":
        return Reason.TOO_EASY
    return None


def is_simple(item: Item) -> bool:
    miss = missed_by(item.rating, item.vocabulary, item.target, item.settings.verdict)
    return miss in (None, Reason.TOO_EASY)
