"""Returns freed memory to the system."""

import ctypes
import gc
import sys


def release_memory() -> None:
    """Hand freed weights back before the next model loads. glibc would keep a gigabyte, and PyTorch a GPU."""
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
