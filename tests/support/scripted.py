"""Tools whose answers a test scripts, for pinning a method's control flow. The lexical ones are real."""

from dataclasses import dataclass, field

from levelmill.actors.lexical import Lexical
from levelmill.corpus.records import Record
from levelmill.methods.settings import MethodSettings
from levelmill.methods.simplifier import Simplifier
from levelmill.methods.tools import Role, Tools
from levelmill.models.engines.interface import Reply
from levelmill.models.lexical_settings import LexicalSettings
from levelmill.rules.blocks import Check, Doubt, align
from levelmill.rules.levels import Level, Rating
from levelmill.rules.outcomes import Fault, Reason
from levelmill.rules.sentences import split_sentences


@dataclass
class Script:
    replies: object = ()
    """Texts, Replies or errors in the order of the calls, or a function of the role and the request."""
    levels: dict = field(default_factory=dict)
    """By text. Any other text is at `otherwise`."""
    meanings: dict = field(default_factory=dict)
    risks: dict = field(default_factory=dict)
    """By a rewrite's sentence. Any other has none."""
    otherwise: Level = Level.C1
    calls: list = field(default_factory=list)
    rated: list = field(default_factory=list)

    @property
    def requests(self):
        return [request for _, request in self.calls]

    def tools(self):
        lexical = Lexical(LexicalSettings())

        def singly(work):
            async def call(*arguments):
                return work([arguments])[0]

            return call

        return Tools(
            generate={role: lambda request, role=role: self._generate(role, request) for role in Role},
            level=self._level,
            meaning=self._meaning,
            check=self._check,
            vocabulary=singly(lexical.vocabulary),
            analyse=singly(lexical.analyse),
            parse=singly(lexical.parse),
            guard=singly(lexical.guard),
        )

    async def simplify(self, text, target=Level.A2, **settings):
        simplifier = Simplifier(self.tools(), MethodSettings(**settings), [target], concurrency=8)
        record = text if isinstance(text, Record) else Record("test", 1, "1", text)
        (result,) = await simplifier.process(record)
        return result.outcome

    async def _generate(self, role, request):
        self.calls.append((role, request))
        reply = self.replies(role, request) if callable(self.replies) else self.replies[len(self.calls) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply, 10, 5)

    async def _level(self, text):
        self.rated.append(text)
        level = self.levels.get(text, self.otherwise)
        return Rating(level, float(level))

    async def _meaning(self, source, rewrite):
        return self.meanings.get(rewrite, 0.9)

    async def _check(self, source, rewrite):
        def doubt(block):
            risk, sentence = max((self.risks.get(text, 0), text) for text in split_sentences(block.rewrite))
            return Doubt(block, risk, Fault(Reason.MEANING_CHANGED, sentence))

        doubts = tuple(map(doubt, align(source, rewrite)))
        return Check(max(doubt.risk for doubt in doubts), doubts)
