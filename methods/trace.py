"""What `--trace` stores: each item's prompts, replies, scores and verdicts, by round."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from ..corpus.results import Result
from .item import Call, Draft, Item, Verdict


def trace_of(item: Item) -> dict[str, object]:
    rounds = {call.round for call in item.calls} | {verdict.round for verdict in item.verdicts}
    rounds.update(round for round, _ in item.notes)
    return {
        "text": item.text,
        "target_cefr": item.target.name,
        "source_cefr": item.rating.level.name,
        "rounds": [
            {
                "round": round,
                "calls": [_call(call) for call in item.calls if call.round == round],
                "steps": [note for noted, note in item.notes if noted == round],
                "candidates": [
                    _verdict(verdict, item) for verdict in item.verdicts if verdict.round == round
                ],
            }
            for round in sorted(rounds)
        ],
    }


def trace_lines(results: Iterable[Result]) -> bytes:
    lines = (
        {"source_file": r.record.source_file, "source_row": r.record.source_row, "id": r.record.id, **entry}
        for r in results
        for entry in r.outcome.trace
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def _call(call: Call) -> dict[str, object]:
    return {"role": call.role, "request": asdict(call.request), "reply": asdict(call.reply)}


def _verdict(verdict: Verdict, item: Item) -> dict[str, object]:
    if not isinstance(verdict, Draft):
        return {"text": verdict.text, "verdict": "rejected", **asdict(verdict.fault), "risk": verdict.risk}
    return {
        "text": verdict.text,
        "verdict": "missed" if verdict.miss else "on_target",
        "reason": verdict.miss,
        "cefr": verdict.rating.level.name,
        "cefr_score": verdict.rating.score,
        "risk": verdict.risk,
        "meaning": verdict.meaning,
        "hard_words": verdict.vocabulary.above(item.target),
    }
