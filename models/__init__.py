"""Model weights in use: engines, CEFR classifiers, meaning scorers and analysers."""

import os

# ONNX Runtime reports to its makers unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
