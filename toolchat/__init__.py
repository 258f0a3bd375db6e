"""The records that every package shares, the formats they are read from and written to,
and the clients that talk to chat models."""

import os

# ONNX Runtime reports its use over the network, unless this is set before any library imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# On a GPU, transformers would fetch compiled kernels from the Hub, and fail on a node that is offline.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
