"""Finding clauses in a dependency tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..lexicon import fold
from ..tokens import Token
from .clauses import FINITE, JOINERS, OPTIONAL_LINKS, Clause, Kind, has_scope, is_negated

_RELATIVES = ("which", "who", "whom", "whose", "where")
_MARKS = (",", ";", ".", "!", ":", "-", "--", "–", "—")


class _Tree:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self._children: dict[int, list[int]] = defaultdict(list)
        for at, token in enumerate(tokens):
            self._children[(token.head or 0) - 1].append(at)
        self.root = next(iter(self._children[-1]), 0)

    def children(self, node: int, *relations: str) -> list[int]:
        return [
            at for at in self._children[node] if (self.tokens[at].deprel or "").split(":")[0] in relations
        ]

    def span(self, node: int) -> range:
        """The subtree without the marks at its edges; empty if other words interrupt it."""
        nodes = [node]
        for each in nodes:
            nodes.extend(self._children[each])
        inner = [at for at in nodes if self.tokens[at].text not in _MARKS] or [node]
        span, members = range(min(inner), max(inner) + 1), set(nodes)
        return span if all(at in members or self.tokens[at].text in _MARKS for at in span) else range(0)

    def is_finite(self, node: int) -> bool:
        return any(self.tokens[at].xpos in FINITE for at in (node, *self.children(node, "aux", "cop")))

    def subjects(self, node: int) -> list[int]:
        return self.children(node, "nsubj", "csubj", "expl")

    def is_clause(self, node: int) -> bool:
        return self.is_finite(node) and any(
            at < node or self.tokens[at].deprel == "expl" for at in self.subjects(node)
        )

    def word(self, at: int) -> str:
        return fold(self.tokens[at].text) if 0 <= at < len(self.tokens) else ""


def tree_clauses(tokens: Sequence[Token]) -> list[Clause]:
    tree = _Tree(tokens)
    if not tree.is_clause(tree.root):
        return []
    return [*_coordinated(tree), *_adverbials(tree), *_relatives(tree)]


def _coordinated(tree: _Tree) -> list[Clause]:
    """All of the root's conjuncts or none, since cutting "A, B and C" once leaves "A, B"."""
    nodes = tree.children(tree.root, "conj", "parataxis")
    spans = [tree.span(node) for node in nodes]
    if not nodes or not all(spans) or spans[0].start < tree.root or spans[-1].stop != len(tree.tokens) - 1:
        return []
    if has_scope(tree.tokens[: spans[0].start]) or any(
        at < tree.root
        for at in tree.children(tree.root, "advcl", "cc")
        if at or tree.tokens[at].deprel != "cc"
    ):
        return []
    clauses = [_conjunct(tree, node, span) for node, span in zip(nodes, spans, strict=True)]
    return [clause for clause in clauses if clause] if all(clauses) else []


def _conjunct(tree: _Tree, node: int, span: range) -> Clause | None:
    if tree.word(span.start) not in JOINERS and tree.word(span.start - 1) != ";":
        return None
    if tree.is_clause(node):
        return Clause(Kind.INDEPENDENT, span.start, span[-1])
    subjects = tree.subjects(tree.root)
    subject = tree.span(subjects[0])
    # "Bought and sold cars" shares its object as well.
    shares_only_subject = len(subjects) == 1 and not tree.subjects(node) and span.start > tree.root + 1
    leads = tree.word(span.start) in ("and", "but") and tree.tokens[span.start + 1].xpos in FINITE
    if (
        subject
        and shares_only_subject
        and leads
        and tree.is_finite(node)
        and not is_negated(tree.tokens[: span.start])
    ):
        return Clause(Kind.PREDICATE, span.start, span[-1], subject)
    return None


def _adverbials(tree: _Tree) -> Iterator[Clause]:
    for node in tree.children(tree.root, "advcl"):
        span = tree.span(node)
        if span and tree.word(span.start) in OPTIONAL_LINKS and tree.is_clause(node):
            opens = span.start == 0 and tree.word(span.stop) == ","
            if opens or (span.start > tree.root and span.stop == len(tree.tokens) - 1):
                yield Clause(Kind.ADVERBIAL, span.start, span[-1])


def _relatives(tree: _Tree) -> Iterator[Clause]:
    for node, token in enumerate(tree.tokens):
        span = tree.span(node) if (token.deprel or "").endswith("relcl") else range(0)
        if not span or tree.word(span.start - 1) != "," or tree.word(span.start) not in _RELATIVES:
            continue
        antecedent, is_closed = (token.head or 0) - 1, tree.word(span.stop) == ","
        if span.stop >= len(tree.tokens) - 1:
            yield Clause(Kind.RELATIVE, span.start, span[-1])
        elif is_closed and (tree.tokens[antecedent].deprel or "").startswith("nsubj"):
            whole = tree.span(antecedent)
            subject = range(whole.start, span.start - 1)
            if whole.stop == span.stop and "," not in map(tree.word, subject):
                yield Clause(Kind.RELATIVE, span.start, span[-1], subject)
        elif is_closed and span.start > tree.root and tree.tokens[span.stop + 1].xpos not in FINITE:
            yield Clause(Kind.RELATIVE, span.start, span[-1])
