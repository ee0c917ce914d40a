import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["api", "jobs", "actors", "kazakh", "methods", "models", "corpus", "metrics", "rules"]


def source_files(pattern="*"):
    found = (path for layer in LAYERS for path in (ROOT / layer).rglob(pattern))
    return [path.relative_to(ROOT) for path in found if path.is_file() and "__pycache__" not in path.parts]


def test_the_wheel_holds_the_whole_source(tmp_path):
    for path in [*source_files(), "pyproject.toml", "README.md", "LICENSE"]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, tmp_path / path)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", tmp_path], check=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("levelmill/")}
    assert packed == {f"levelmill/{path.as_posix().removeprefix('api/')}" for path in source_files()}


def imported(path):
    """The top-level folders and libraries that a source file imports."""
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level in (0, len(path.parts)):
            yield node.module.partition(".")[0]


def test_imports_point_down_and_ray_and_torch_keep_to_their_folders():
    for path in source_files("*.py"):
        layer = path.parts[0]
        banned = set(LAYERS[: LAYERS.index(layer)])
        banned |= {"ray"} if layer not in ("jobs", "actors") else set()
        banned |= {"torch"} if layer == "rules" else set()
        assert banned.isdisjoint(imported(path)), path
