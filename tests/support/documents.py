"""A finished run over documents, with a scripted writer and classifier and the real cutting and guards."""

import asyncio

from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.settings import ReadSettings
from levelmill.corpus.store import Run
from levelmill.methods.settings import MethodSettings
from levelmill.methods.simplifier import Simplifier
from levelmill.rules.levels import Level

from .scripted import Script

SOUND = "The committee purchased 45 additional bicycles because numerous pupils had requested them."
EASY = "The group bought 45 more bikes because many children had asked for them."
GARBLED = SOUND.replace("45", "12")
"""Its rewrite has the wrong number, so it fails."""
RISKS = {EASY: 0.2}
SIMPLE = "I get up at seven and walk to school."


class Levelled(Script):
    async def _level(self, text):
        self.levels[text] = Level.C1 if "committee" in text.lower() else Level.A1
        return await super()._level(text)


def script():
    return Levelled(lambda role, request: EASY, risks=RISKS)


def document_run(folder, files, targets=("A2",), **reading):
    for name, text in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(text)
    run = Run(str(folder / "run"))
    run.begin("simplify", {"target": list(targets)}, {})
    run.plan(find_inputs([str(folder / "in")]), ReadSettings(**reading), 2, 10**6)

    async def work():
        levels = [Level[target] for target in targets]
        simplifier = Simplifier(script().tools(), MethodSettings(method="prompt"), levels, 8)
        for shard in run.pending():
            rows = [row for record in run.records(shard) for row in await simplifier.process(record)]
            run.commit(shard, simplifier.table(rows))

    asyncio.run(work())
    run.finish({})
    return run
