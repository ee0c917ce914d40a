"""`levelmill report`: one page that needs no other file, and is small whatever the run's size."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import jinja2

from ...corpus.manifest import Manifest
from ...corpus.store import Run
from ...rules.errors import UsageError
from .counts import count_run
from .figures import figures
from .sample import Sampler

_PAGE = "report.html"
_FOLDER = Path(__file__).parent


def write_report(run: Run) -> str:
    """Returns the page's address."""
    manifest, finished, shards = run.manifest(), run.finished(), run.results()
    if not shards:
        raise UsageError(f"{run.url} has no finished rows yet; run the command that began it again")
    sampler = Sampler()
    counts = count_run(run, shards, sampler)
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.get_template("page.jinja").render(
        name=run.url.rpartition("/")[2],
        about=_about(manifest),
        finished=finished,
        language="kk" if manifest.command == "pairs" else "en",
        figures=figures(counts, run.summary() or {}, manifest.command),
        entries=sampler.entries(run),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    run.place.replace(_PAGE, page.encode(errors="replace"))
    return f"{run.url}/{_PAGE}"


def _about(manifest: Manifest) -> list[str]:
    settings, files = manifest.settings, len(manifest.inputs)
    facts = [
        f"levelmill {manifest.levelmill_version} {manifest.command}",
        manifest.command != "pairs" and settings.get("target") and f"target {', '.join(settings['target'])}",
        manifest.command == "simplify" and settings.get("method") and f"method {settings['method']}",
        (settings.get("engine") or {}).get("model"),
        manifest.inputs[0].name if files == 1 else f"{files:,} files",
    ]
    return [fact for fact in facts if fact]
