"""Language-model engines behind one async interface."""

from importlib import import_module

from .interface import Engine
from .settings import EngineSettings

_MODULES = {"onnx": ".onnx.engine", "vllm": ".vllm", "endpoint": ".endpoint"}


async def open_engine(settings: EngineSettings) -> Engine:
    """Imports and loads only the chosen engine, while the event loop keeps running."""
    from .background import in_background  # asyncio is too slow to import for `levelmill --help`

    module = await in_background(lambda: import_module(_MODULES[settings.kind], __name__))
    engine: Engine = await module.start(settings)
    return engine
