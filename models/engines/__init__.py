"""Language-model engines behind one async interface."""

from .interface import Engine
from .settings import EngineSettings


async def open_engine(settings: EngineSettings) -> Engine:
    """Imports and loads only the chosen engine, while the event loop keeps running."""
    from importlib import import_module

    from .background import in_background

    module = await in_background(lambda: import_module(f".{settings.kind}", __name__))
    engine: Engine = await module.start(settings)
    return engine
