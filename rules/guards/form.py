"""Checks that a reply is a whole piece of English prose, whatever it says."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ..language import is_english
from ..lexicon import is_common_word, lemmas
from ..outcomes import Fault, Reason
from ..sentences import word_set
from ..tokens import Token
from .passage import Passage, Word

# Each kind of talk is a fault only if the source has nothing of that kind.
_TALK = tuple(
    re.compile(pattern)
    for pattern in (
        r"\bi (?:can ?not|can't|won't|am unable to|am not able to) "
        r"(?:help|assist|provide|comply|fulfil|rewrite)",
        r"\bas an ai\b|\blanguage model\b",
        r"\b(?:please (?:provide|paste|share)|you(?:'ve| have)? provided) (?:the|a|me)\b",
        r"\b(?:re-?writ(?:e|ten|ing)|simplif(?:y|ied)|paraphrase|rephrase)\b(?: \w+){0,2} "
        r"(?:text|sentence|paragraph|passage|version)",
        r"\bcefr\b|\b[abc][12][ -](?:level|learner|reader|english)|\blevel [abc][12]\b",
        r"\b(?:use|using|uses) (?:only )?(?:short|simpl|eas|common)\w*,? (?:\w+ )?(?:words|sentences)",
        r"\b(?:original|source|simplified|simple) (?:text|sentence)s?:",
        r"\bthe original (?:text|sentence|meaning)",
        r"</?[a-z_]{1,20}>|<\||```",
    )
)
_APOLOGY = re.compile(
    r"(?:i'm |i am )?(?:sorry|afraid)\b|i apologi[sz]e|(?:unfortunately, )?i (?:can't|cannot)\b"
)
_FIRST_PERSON = word_set("i me my we our sorry apologies regret")
_OTHER_SCRIPT = re.compile(r"[\u0400-\u1dff\u3040-\ud7ff\ufffd]")
_FULL_STOPS = (".", "!", "?", "…")
_CLOSERS = "\"'”’»)]*_ \t\r\n"
_NEVER_LAST = word_set(
    "the a an and or but because although whereas unless than whose my your its our their every ,"
)
_NEVER_LAST_PAIRS = frozenset(
    tuple(pair.split("_"))
    for pair in word_set(
        """due_to such_as because_of according_to instead_of order_to thanks_to owing_to is_that said_that
        lot_of number_of one_of some_of is_very are_very was_very"""
    )
)
_NEED_AN_OBJECT = word_set("of from with into at for by as during between")
_STRANDING_TAGS = word_set("WP WDT WRB TO")
_BRACKETS = ("()", "[]", "{}", "«»")
_LONGEST_STUTTER = 8
_LOOP_WORDS = 7
_LEAST_LENGTH = 0.2
_JOINTS = word_set("and but so because then")
_FINITE_TAGS = word_set("VBZ VBP VBD MD")
_FRAMES = word_set("if when unless while say add think believe explain write show find")


def find_talk(source: Passage, rewrite: Passage) -> Fault | None:
    """A refusal, the instructions echoed, or markup left over."""
    said, original = (passage.text.lower().replace("’", "'") for passage in (rewrite, source))
    for pattern in _TALK:
        if (match := pattern.search(said)) and not pattern.search(original):
            return Fault(Reason.NOT_A_REWRITE, match[0])
    if (match := _APOLOGY.match(said)) and _FIRST_PERSON.isdisjoint(source.forms):
        return Fault(Reason.NOT_A_REWRITE, match[0])
    return None


def find_other_language(source: Passage, rewrite: Passage) -> Fault | None:
    if stray := set(_OTHER_SCRIPT.findall(rewrite.text)).difference(source.text):
        return Fault(Reason.WRONG_LANGUAGE, "".join(sorted(stray))[:20])
    for sentence in rewrite.sentences:
        if _has_rare_words(sentence.tokens) and not is_english(sentence.text):
            new = [token for token in sentence.tokens if token.is_word and token.text not in source.text]
            if len(new) > len(sentence.tokens) / 3:
                return Fault(Reason.WRONG_LANGUAGE, sentence.text[:80])
    return None


def _has_rare_words(tokens: Sequence[Token]) -> bool:
    return any(token.text.islower() and token.is_word and not is_common_word(token.text) for token in tokens)


def find_loop(source: Passage, rewrite: Passage) -> Fault | None:
    original = _sentence_counts(source)
    for words, count in _sentence_counts(rewrite).items():
        if count > max(original[words], 1 if len(words) > 3 else 2):
            return Fault(Reason.REPETITION, " ".join(words))
    stated = _statements(source)
    for words, count in _statements(rewrite).items():
        if count > max(stated[words], 1):
            return Fault(Reason.REPETITION, " ".join(words))
    if (repeated := _repeated_run(rewrite)) and not _repeated_run(source):
        return Fault(Reason.REPETITION, " ".join(repeated))
    return None


def find_remnant(source: Passage, rewrite: Passage) -> Fault | None:
    """Too little to be worth the checker's time."""
    return Fault(Reason.CONTENT_DROPPED) if len(rewrite.words) < _LEAST_LENGTH * len(source.words) else None


def find_fragment(source: Passage, rewrite: Passage) -> Fault | None:
    ending, original = rewrite.text.rstrip(_CLOSERS), source.text.rstrip(_CLOSERS)
    trails_off = ending.endswith(("...", "…")) and not original.endswith(("...", "…"))
    # A reply that reaches the source's last word lacks only its full stop.
    is_whole = _ends_like_a_sentence(ending) or ending.split()[-1:] == original[:-1].split()[-1:]
    if trails_off or (original.endswith(_FULL_STOPS) and not is_whole):
        return Fault(Reason.INCOMPLETE, ending[-40:])
    endings = {_last_words(sentence.tokens)[-1:] for sentence in source.sentences}
    for sentence in rewrite.sentences:
        if _dangles(sentence.tokens) and _last_words(sentence.tokens)[-1:] not in endings:
            return Fault(Reason.INCOMPLETE, sentence.text[-40:])
    if unmatched := _unmatched_marks(rewrite.text) - _unmatched_marks(source.text):
        return Fault(Reason.INCOMPLETE, f"unmatched {min(unmatched)}")
    return None


def _ends_like_a_sentence(text: str) -> bool:
    return re.sub(r"\[\d{1,3}\]?", "", text[-40:]).endswith(_FULL_STOPS)


def _last_words(tokens: Sequence[Token]) -> tuple[str, ...]:
    words = [token.text for token in tokens[-6:] if token.is_word or token.text == ","]
    return tuple(words[-2:])


def _dangles(tokens: Sequence[Token]) -> bool:
    last = _last_words(tokens)
    if not last or tokens[-1].text == ":":
        return False
    if last[-1] in _NEVER_LAST or last in _NEVER_LAST_PAIRS:
        return True
    if last[-1] not in _NEED_AN_OBJECT:
        return False
    # A preposition may end "where it came from", "the man she works with" or "it was paid for".
    has_gap = any(token.xpos in _STRANDING_TAGS or token.lemma == "that" for token in tokens)
    verbs = sum(token.upos == "VERB" for token in tokens)
    inner_subject = any(token.xpos == "PRP" for token in tokens[1:])
    after_participle = any(token.xpos in ("VBN", "VBG") for token in tokens[-3:]) and last[-1] != "by"
    has_gap = has_gap or any(token.text == "to" for token in tokens)
    return not (has_gap or verbs > 1 or inner_subject or after_participle)


def _unmatched_marks(text: str) -> set[str]:
    unmatched = {pair for pair in _BRACKETS if text.count(pair[0]) != text.count(pair[1])}
    if re.search(r"(?:^|\s)\w\) ", text) and text.count(")") > text.count("("):
        unmatched.discard("()")
    if sum(map(text.count, '"“”')) % 2:
        unmatched.add('"')
    return unmatched


def _sentence_counts(passage: Passage) -> Counter[tuple[str, ...]]:
    return Counter(
        tuple(token.text.lower() for token in sentence.tokens if token.is_word)
        for sentence in passage.sentences
    )


def _statements(passage: Passage) -> Counter[tuple[str, ...]]:
    """Clauses with a subject and a verb of their own. A condition, or who said so, may be given again."""
    found: list[tuple[str, ...]] = []
    for _, group in groupby(passage.words, lambda word: None if word.form in _JOINTS else word.clause):
        words = [word for word in group if word.token.is_word]
        is_frame = any(word.token.lemma in _FRAMES for word in words)
        if (
            len(words) > 2
            and sum(word.is_content for word in words) > 1
            and _has_verb(words)
            and not is_frame
        ):
            found.append(tuple(word.form for word in words))
    return Counter(found)


def _has_verb(clause: Sequence[Word]) -> bool:
    """The tagger takes a last verb for a plural, as in "the ship sinks"."""
    may_end_in_one = (
        clause[0].token.upos == "DET" and clause[-1].token.xpos == "NNS" and "VERB" in lemmas(clause[-1].form)
    )
    return may_end_in_one or any(word.token.xpos in _FINITE_TAGS for word in clause[1:])


def _repeated_run(passage: Passage) -> tuple[str, ...]:
    """Words said again at once, or a long run of them said three times."""
    forms = tuple(form for form in passage.forms if form != ",")
    for at, form in enumerate(forms):
        if form.isalpha() and form in forms[at + 1 : at + 1 + _LONGEST_STUTTER]:
            for length in range(1, _LONGEST_STUTTER + 1):
                run, times = forms[at : at + length], 3 if length < 3 else 2
                if forms[at : at + times * length] == run * times:
                    return run
    runs = Counter(zip(*(forms[at:] for at in range(_LOOP_WORDS)), strict=False))
    return next((run for run, count in runs.items() if count > 2), ())
