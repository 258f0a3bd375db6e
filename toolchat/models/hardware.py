"""What this machine computes fast."""

import torch


def has_bf16() -> bool:
    """Whether the GPU, or else the CPU, computes bfloat16 in hardware. Emulated, it is slower than fp32."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
