"""What became of a row, and why. The values are stored, so they never change."""

from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    ON_TARGET = "on_target"
    ALREADY_SIMPLE = "already_simple"
    NEAREST = "nearest"
    PARTIAL = "partial"
    FAILED = "failed"
    SKIPPED = "skipped"


class Reason(StrEnum):
    # The row could not be used.
    EMPTY_TEXT = "empty_text"
    NOT_TEXT = "not_text"
    BROKEN_ROW = "broken_row"
    INVALID_BYTES = "invalid_bytes"
    BAD_TARGET = "bad_target"
    BAD_MAX_ROUNDS = "bad_max_rounds"
    NOT_ENGLISH = "not_english"
    TOO_LONG = "too_long"
    NO_PROSE = "no_prose"
    CRASHED = "crashed"

    # The reply is not a sound rewrite.
    REFUSED = "refused"
    EMPTY_REPLY = "empty_reply"
    NOT_A_REWRITE = "not_a_rewrite"
    UNCHANGED = "unchanged"
    INCOMPLETE = "incomplete"
    REPETITION = "repetition"
    WRONG_LANGUAGE = "wrong_language"
    NUMBER_CHANGED = "number_changed"
    NAME_CHANGED = "name_changed"
    NEGATION_CHANGED = "negation_changed"
    TERM_LOST = "term_lost"
    CONTENT_DROPPED = "content_dropped"
    CONTENT_ADDED = "content_added"
    MEANING_CHANGED = "meaning_changed"

    # The rewrite is sound but missed the target.
    TOO_HARD = "too_hard"
    TOO_EASY = "too_easy"
    HARD_WORDS = "hard_words"
    PARTS_MISSED = "parts_missed"


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a rewrite may not be delivered."""

    reason: Reason
    detail: str = ""
    """The words at fault, such as a lost number, for feedback and review."""
    risk: float = field(default=1.0, compare=False)
    """Under 1 for a guard's fault that a true and complete rewrite can have too."""
