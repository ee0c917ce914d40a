"""Gold trees from a CoNLL-U file, such as `public_data / "ud" / "en_ewt-ud-dev.conllu"`."""

from functools import cache
from itertools import islice

from levelmill.models.stanza_analyser import sentences_of


def blocks(path, limit=None):
    """Each sentence's lines, comments included."""
    return list(islice(filter(str.strip, path.read_text(encoding="utf-8").split("\n\n")), limit))


@cache
def gold_sentences(path, limit=None):
    """One parsed `Sentence` for each tree. Its offsets are into its own `text`."""
    return tuple(parsed(block)[1][0] for block in blocks(path, limit))


def parsed(conllu):
    """The text that one or more CoNLL-U trees spell, and its sentences, through a real Stanza document."""
    from stanza import Document

    text, sentences = "", []
    for block in conllu.strip().split("\n\n"):
        entries, covered = [], 0
        for line in block.strip().splitlines():
            if line.startswith("#") or "." in line.partition("\t")[0]:
                continue
            number, form, lemma, upos, xpos, _, head, deprel, _, misc = line.split("\t")
            entry = {"id": tuple(map(int, number.split("-"))), "text": form}
            if "-" not in number:
                entry |= {"lemma": lemma, "upos": upos, "xpos": xpos, "head": int(head), "deprel": deprel}
            if entry["id"][0] > covered:
                covered = entry["id"][-1]
                entry |= {"start_char": len(text), "end_char": len(text) + len(form)}
                text += form if "SpaceAfter=No" in misc else form + " "
            entries.append(entry)
        text = text.rstrip() + " "
        sentences.append(entries)
    text = text.rstrip()
    return text, sentences_of(Document(sentences, text))
