"""Keep a person's comments in a YAML file that the program writes again."""

from collections import defaultdict
from collections.abc import Iterator

import yaml


def with_comments_of(old: str, new: str) -> str:
    """Return the new text with the old one's comments, each above the key that it was at, or else on top."""
    waiting: list[str] = []
    by_key: dict[str, list[str]] = defaultdict(list)
    for code, comment in _lines_with_comments(old):
        waiting += [comment] if comment else []
        if code.strip():
            by_key[_key_of(code)] += waiting
            waiting = []
    lines = []
    for code, _ in _lines_with_comments(new):
        indent = code.removesuffix(code.lstrip())
        lines += [*(f"{indent}{comment}" for comment in by_key.pop(_key_of(code), ())), code]
    homeless = [comment for comments in by_key.values() for comment in comments]
    text = "\n".join([*homeless, *waiting, *lines])
    if yaml.safe_load(text) == yaml.safe_load(new):
        return text
    # A line that looked like a key was within a text.
    return "\n".join([*filter(None, (comment for _, comment in _lines_with_comments(old))), new])


def _lines_with_comments(text: str) -> Iterator[tuple[str, str]]:
    """Yield each line's code and its comment. A `#` within a text starts none."""
    scalars = (token for token in yaml.scan(text, yaml.SafeLoader) if isinstance(token, yaml.ScalarToken))
    within = {at for token in scalars for at in range(token.start_mark.index, token.end_mark.index)}
    start = 0
    for line in text.split("\n"):
        cut = next(
            (at for at, sign in enumerate(line) if sign == "#" and start + at not in within), len(line)
        )
        yield line[:cut], line[cut:].strip()
        start += len(line) + 1


def _key_of(code: str) -> str:
    return code.partition(":")[0].rstrip()
