"""Taking the rewrite out of a model's reply. Whatever the source itself has is left alone."""

import re

from .sentences import sentence_spans, word_set

_THINKING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning|analysis|scratchpad)[>\]]", re.I)
# Where thinking ends in the formats of gpt-oss, with or without its special tokens, of Gemma and of Granite.
_ANSWER_MARK = re.compile(r"final<\|message\|>|assistantfinal|<channel\|>|Here is my response:")
_END_OF_TURN = re.compile(r"<\|(?:im_end|endoftext|eot_id|end|return)\|>|</s>|<end_of_turn>")
_WRAPPING_TAG = re.compile(r"</?(?:text|rewrite|answer|output|response|result|simplified\w{0,12})>", re.I)
_FENCE = re.compile(r"```(?:\w{1,12}[ \t]*\n)?")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_])([^*_`\n]{1,400})(?<=\S)\1(?![^\W_])")
_HEADING_MARK = re.compile(r"^#{1,6} +", re.M)
_RULE = re.compile(r"^[-*_=]{3,}[ \t]*$", re.M)
_WORD = re.compile(r"[^\W_]+")
_QUOTES = {'"': '"', "“": "”", "'": "'", "‘": "’", "«": "»"}

# Words about the task rather than the subject, and the words that merely join them in a label.
_TASK_WORDS = word_set(
    """simplified simplify simplification simpler simple easier easy plain rewritten rewrite rewrote rewriting
    revised reworded rephrased paraphrase paraphrased adapted version text paragraph sentence passage output
    answer response result assistant cefr a1 a2 b1 b2 c1 c2 learner learners sure certainly okay absolutely
    course corrected correction fixed updated improved thought"""
)
_LABEL_WORDS = _TASK_WORDS | word_set(
    """here s is are it a an the my your this that of for in at to as with and i ve have ll will can you level
    english language words new final more below following reader readers student students beginner beginners
    elementary intermediate suitable read understand be could would way one requested provided given original
    ok help happy d go attempt terms made make using keeping same meaning"""
)
_ANNOUNCES = re.compile(
    r"\W{0,3}(?:here|below|sure|certainly|of course|okay|i(?:['’]ve| have| will)?)\b", re.I
)
_NAMES_THE_REWRITE = re.compile(
    r"\b(?:simplif|rewrit|rewrot|rephras|paraphras|version\b|cefr|[abc][12]\b)", re.I
)
# A model that is told of a fault answers that first, and one that thinks aloud speaks of its task.
_ASIDE = re.compile(
    r"""\b(?:^(?:(?:i['’]m|i\ am|i|my)\ )?(?:sorry|apolog\w+) | my\ (?:mistake|error) | here\ it\ is
      | you(?:['’]re|\ are)\ (?:\w+\ )?(?:right|correct) | thank(?:s|\ you)\ for\ (?:the|your|pointing)
      | the\ (?:user|task|instructions?)\ (?:wants?|says?|asks?|is)
      | i(?:['’]ve|\ have)?\ (?:kept|changed|fixed|corrected|restored))\b(?!.*(?:n['’]t|cannot))""",
    re.I | re.VERBOSE,
)
_SPEAKS_FOR_ITSELF = re.compile(
    r"\b(?:I|[Ww]e|[Oo]ur|[Mm]y|[Yy]ou|[Uu]sers?|[Ss]orry|[Rr]egret\w*|[Aa]polog\w+)\b"
)
_LABEL = re.compile(r"[\w ]{1,30}:")
_NOTE = re.compile(
    r"""[\W_]{0,4}(?:
      (?:notes?|explanations?|(?:\w+\ )?(?:changes|simplifications)(?:\ \w+){0,2}|word\ count|vocabulary
        |glossary|(?:cefr\ )?level|original(?:\ text|\ sentence)?)[*_]{0,2}:
      | (?:i|i['’]ve|i\ have)\ (?:also\ )?(?:replaced|changed|simplified|rewrote|rewritten|used|kept|removed
        |made|split|broke|broken|shortened|swapped|tried|avoided)\b
        (?=.{0,200}(?:\bwords?\b|sentence|\btext\b|simpl|easier|meaning|vocabulary|phrase|["“]|\ ['‘]))
      | ["“'‘][^\n"”]{1,40}["”'’]\ (?:->|→|(?:was|is|has\ been)\ (?:replaced|changed|simplified)\b)
      | (?:in\ )?(?:this|the|my)\ (?:(?:simplified|rewritten|revised)\ (?:version|text|sentence|paragraph)
        |rewrite\b|(?:version|text)\ (?:uses|keeps|maintains|retains|is\ (?:now\ )?(?:easier|simpl|suitable)))
      | here\ (?:are|is)\ (?:the|some|what)\ (?:\w+\ )?change
      | let\ me\ know | (?:i\ )?hope\ (?:this|that)\ helps | would\ you\ like\ me | feel\ free\ to\ ask
      | \d+\ words[)\]]
    )""",
    re.I | re.VERBOSE,
)
_LONGEST_PREAMBLE_CHARS = 240


def clean_reply(reply: str, source: str) -> str:
    """The rewrite alone; empty if the reply holds none, as when its thinking never ends."""
    text = reply if _THINKING_TAG.search(source) else _without_thinking(reply)
    if not _ANSWER_MARK.search(source):
        text = _ANSWER_MARK.split(text)[-1]
    if not _END_OF_TURN.search(source):
        text = _END_OF_TURN.split(text)[0]
    for markup, kept in (
        (_WRAPPING_TAG, ""),
        (_FENCE, "\n"),
        (_RULE, ""),
        (_HEADING_MARK, ""),
        (_EMPHASIS, r"\2"),
    ):
        if not markup.search(source):
            text = markup.sub(kept, text)
    text = _without_preamble(text.strip(), frozenset(_WORD.findall(source.lower())), source)
    return _unquoted(_without_notes(text, source), source.strip())


def _without_thinking(reply: str) -> str:
    tags = list(_THINKING_TAG.finditer(reply))
    # Some chat templates open the thinking in the prompt, so a closing tag may stand alone.
    start = max((tag.end() for tag in tags if tag[1]), default=0)
    end = min((tag.start() for tag in tags if tag.start() >= start), default=len(reply))
    return reply[start:end]


def _without_preamble(text: str, source_words: frozenset[str], source: str) -> str:
    """Drops opening pieces such as "Sure!" and "Here is a simpler version:", as long as text follows."""
    for _ in range(6):
        piece = re.match(rf"[^\n:.!]{{1,{_LONGEST_PREAMBLE_CHARS}}}(?::[*_]{{0,2}}|[.!](?=\s)|\n)", text)
        if not piece or not (_is_preamble(piece[0], source_words, source) or _is_aside(piece[0], source)):
            break
        text = text[piece.end() :].lstrip()
    return text


def _is_preamble(piece: str, source_words: frozenset[str], source: str) -> bool:
    words = set(_WORD.findall(piece.lower()))
    if not (words & _TASK_WORDS) - source_words:
        return False
    if _ANNOUNCES.match(piece) and _NAMES_THE_REWRITE.search(piece):
        return not _NAMES_THE_REWRITE.search(source) or words <= _LABEL_WORDS
    if piece[-1] in ".!":
        return words <= _LABEL_WORDS and bool(
            re.match(r"(?i)sure|certainly|okay|absolutely|of course[.!]", piece)
        )
    # "The answer is simple:" may be the rewrite of a clause that the source also ends with a colon.
    states_something = "is" in words and ":" in source[:_LONGEST_PREAMBLE_CHARS]
    # So may "Fixed:" be of the source's own label.
    is_own_label = len(words) == 1 and _LABEL.match(source) and not _NAMES_THE_REWRITE.search(piece)
    return words <= _LABEL_WORDS and not states_something and not is_own_label


def _is_aside(piece: str, source: str) -> bool:
    """A source in the first or second person may be rewritten in the same words: "We are sorry." """
    introduces = piece.endswith(":") and ":" not in source
    return (
        bool(_ASIDE.search(piece))
        and not _ASIDE.search(source)
        and (introduces or not _SPEAKS_FOR_ITSELF.search(source))
    )


def _without_notes(text: str, source: str) -> str:
    if any(_NOTE.match(source, start) for start in _starts(source)):
        return text
    # "I used simple words" may be the source's own voice, unless it stands apart as a new paragraph.
    first_person = re.search(r"\bI\b", source)
    for start in _starts(text)[1:]:
        apart = text[start - 1] == "\n" and "\n" not in source.strip()
        if _NOTE.match(text, start) and (apart or not (first_person and text[start] == "I")):
            return text[:start].rstrip()
    return text


def _starts(text: str) -> list[int]:
    lines = (match.end() for match in re.finditer(r"\n(?=\S)", text))
    return sorted({*lines, *(start for start, _ in sentence_spans(text))})


def _unquoted(text: str, source: str) -> str:
    if (
        len(text) < 2
        or _QUOTES.get(text[0]) != text[-1]
        or (source[:1] in _QUOTES and source[-1] in "\"”'’»")
    ):
        return text
    inner = text[1:-1]
    # In `"Stop," he said. "Now."` the outer marks belong to two quotations.
    first = re.search(rf"(?<!\w)[{text[0]}{text[-1]}]|{text[-1]}(?!\w)", inner)
    if first and first.start() > 0 and not inner[first.start() - 1].isspace():
        return text
    return inner.strip()
