"""Which of a profile's variables a script may hold. The others reach a job through sbatch's environment."""

import re
import shlex
from collections.abc import Iterator, Mapping

from loops.executors.slurm.site import Resources
from loops.run.config import Config
from loops.run.secret_settings import secrets_environment
from toolchat.secrets import finding

_PREFIX = "TOOLHONE_ENV_"
"""Under its own name, a variable might steer sbatch, or be reset by a login shell."""
_SETTINGS_OF_LIBRARIES = re.compile(
    r"""(?:NCCL|GLOO|UCX|FI|OMPI|PMIX|OMP|MKL|OPENBLAS|KMP|CUDA|CUBLAS|CUDNN|HIP|ROCR|TORCH|PYTORCH|TRITON|DS
          |VLLM|HF_HUB|HF_DATASETS|TRANSFORMERS|TOKENIZERS|LC)_\w+
      | PYTHON[A-Z]+ | LANG | TZ""",
    re.VERBOSE,
)
_NAMES_PATHS = re.compile(r"(?:PATH|HOME|DIR|CACHE|ROOT|_FILE|PRELOAD)$")


def export_lines(variables: Mapping[str, str]) -> Iterator[str]:
    """Yield a bash `export` for each variable. One that may be secret is inherited, not spelt out."""
    for name, value in variables.items():
        # Whoever submits a script by hand exports the variable itself.
        inherited = (
            f'"${{{_PREFIX}{name}-${{{name}?is not written to scripts, so export it before sbatch}}}}"'
        )
        yield f"export {name}={shlex.quote(value) if _may_be_written(name, value) else inherited}"


def submit_environment(config: Config, resources: Resources) -> dict[str, str]:
    """Return what a job inherits from sbatch, since neither its script nor the saved config holds it."""
    unwritten = {name: value for name, value in resources.env.items() if not _may_be_written(name, value)}
    return {_PREFIX + name: value for name, value in unwritten.items()} | secrets_environment(
        config.model_dump()
    )


def _may_be_written(name: str, value: str) -> bool:
    """Whether a variable's value is surely no secret, and so may be written into a script."""
    if finding.may_name_credential(name) or "://" in value:
        return False
    is_too_short_for_a_secret = sum(map(str.isalnum, value)) < finding.MIN_LENGTH
    is_setting = _SETTINGS_OF_LIBRARIES.fullmatch(name) and finding.is_plain(value)
    return bool(is_too_short_for_a_secret or is_setting or (_NAMES_PATHS.search(name) and value[0] == "/"))
