"""Rule 1: replace hard words with simple ones."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..levels import Level
from ..lexicon import fold
from ..sentences import word_set
from ..tokens import Sentence, Token
from .edits import Edit, apply, capitalised, written
from .enclosures import enclosures
from .inflection import Place, article_for, fitted
from .substitutions import Part, Substitution, Table, built_in_table

_INFLECTING = (Part.NOUN, Part.VERB, Part.ACTIVE_VERB)
# An easy word this near to itself would read as a stutter: "huge and huge".
_ECHO_TOKENS = 3
_CONTEXT_TOKENS = 4
_BREAKS = word_set(", ; : ( ) – — and but or")


def replace_words(
    sentence: Sentence, target: Level, table: Table | None = None, keep: Sequence[str] = ()
) -> str:
    return apply(sentence, replacements(sentence, target, table, keep))


def easier_words(
    sentence: Sentence, target: Level, table: Table | None = None, keep: Sequence[str] = ()
) -> list[tuple[str, str]]:
    """Each hard word or phrase as it is written, with the easy one inflected to match."""
    return [(written(sentence, e.start, e.end), e.text) for _, e in _found(sentence, target, table, keep)]


def replacements(
    sentence: Sentence, target: Level, table: Table | None = None, keep: Sequence[str] = ()
) -> list[Edit]:
    edits = []
    for before, edit in _found(sentence, target, table, keep):
        if (
            before
            and fold(before.text) in ("a", "an")
            and (before.text.islower() or before is sentence.tokens[0])
        ):
            article = _cased(article_for(edit.text), before.text)
            edit = Edit(
                before.start, edit.end, article + written(sentence, before.end, edit.start) + edit.text
            )
        edits.append(edit)
    return edits


def _found(
    sentence: Sentence, target: Level, table: Table | None, keep: Sequence[str]
) -> Iterator[tuple[Token | None, Edit]]:
    """Each replacement, after the token that precedes it."""
    table, tokens, enclosed = table or built_in_table(), sentence.tokens, enclosures(sentence)
    kept = {word for term in keep if fold(term) in fold(sentence.text) for word in fold(term).split()}
    done, last = 0, ""
    for first, token in enumerate(tokens):
        word = fold(token.text)
        entries = (*table.get(word, ()), *(table.get(token.lemma, ()) if token.lemma != word else ()))
        if not entries or first < done or any(start <= token.start < end for start, end in enclosed):
            continue
        for entry in entries:
            if (entry.level is not None and entry.level <= target) or not _matches(
                sentence, first, entry, kept
            ):
                continue
            easy, end = fitted(entry, Place.of(tokens, first, entry)), first + len(entry.hard)
            if easy and not _echoes(easy, tokens, first, end, last if first - done < _ECHO_TOKENS else ""):
                end += entry.part == Part.OPENER and easy == "but"  # which takes no comma
                edit = Edit(token.start, tokens[end - 1].end, _cased(easy, token.text))
                yield tokens[first - 1] if first else None, edit
                done, last = end, easy
                break


def _matches(sentence: Sentence, first: int, entry: Substitution, kept: set[str]) -> bool:
    span = sentence.tokens[first : first + len(entry.hard)]
    words = [fold(token.text) for token in span]
    if not kept.isdisjoint(words) or len(span) < len(entry.hard) or any(token.is_name for token in span):
        return False
    # The capital of a sentence's first word may also begin a name: "Potentially Hazardous Asteroids".
    if first == 0 and len(sentence.tokens) > len(span) and sentence.tokens[len(span)].is_name:
        return False
    if entry.part in _INFLECTING:
        words[entry.head] = span[entry.head].lemma
    text = written(sentence, span[0].start, span[-1].end)
    outside = written(sentence, max(span[0].start - 1, sentence.start), span[0].start)
    outside += written(sentence, span[-1].end, span[-1].end + 1)
    is_plain = text[1 if first == 0 else 0 :].islower() and not any(mark in outside for mark in "-/_@#=<>")
    if not is_plain or tuple(words) != entry.hard:
        return False
    before, after = sentence.tokens[:first][::-1], sentence.tokens[first + len(span) :]
    return entry.context.holds(_neighbours(before), _neighbours(after))


def _neighbours(outwards: Sequence[Token]) -> set[str]:
    """As written and in dictionary form, as far as the first break in the sentence."""
    near = takewhile(lambda token: token.text not in _BREAKS, outwards[:_CONTEXT_TOKENS])
    return {form for token in near for form in (fold(token.text), token.lemma)}


def _echoes(easy: str, tokens: Sequence[Token], first: int, end: int, previous: str) -> bool:
    near = [*tokens[max(first - _ECHO_TOKENS, 0) : first], *tokens[end : end + _ECHO_TOKENS]]
    words = {fold(token.text) for token in near} | set(previous.split())
    return any(word in words for word in easy.split() if len(word) > 2 and word != "the")


def _cased(text: str, like: str) -> str:
    return capitalised(text) if like[0].isupper() else text
