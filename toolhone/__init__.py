"""Verified tool-calling dialogues, preference pairs and a small reward model, from a tool catalogue.
Only the names exported here are public."""

from toolhone.shadowing import check_not_shadowed

check_not_shadowed()

from toolchat.errors import InputError, WorkError  # noqa: E402
from toolhone.api.browsing import browse, drop_rows, restore_rows, show_row  # noqa: E402
from toolhone.api.comparison import compare  # noqa: E402
from toolhone.api.critic import critique_reward, evaluate_critic, export_critiques, train_critic  # noqa: E402
from toolhone.api.dialogues import convert  # noqa: E402
from toolhone.api.environment import (  # noqa: E402
    export_verl,
    load_environment,
    play_episodes,
    serve_environment,
    verl_reward,
)
from toolhone.api.grading import diagnose, grade, grade_reply, pairs  # noqa: E402
from toolhone.api.logs import estimate_labels, label, scrub  # noqa: E402
from toolhone.api.publishing import publish, report  # noqa: E402
from toolhone.api.review import export_review, import_review, pull_review, push_review, review_status  # noqa: E402
from toolhone.api.reward import evaluate, filter_dialogues, load_scorer, score, serve, train  # noqa: E402
from toolhone.api.runs import init, preview, robustness, run, solve, status  # noqa: E402
from toolhone.api.slurm import cancel_jobs, job_status, submit_jobs  # noqa: E402
from toolhone.api.student import submit_teaching, teach  # noqa: E402
from toolhone.api.tools import import_tools, index_tools, open_tools  # noqa: E402
from toolhone.api.world import build_world, check_world  # noqa: E402

__all__ = [
    "InputError",
    "WorkError",
    "browse",
    "build_world",
    "cancel_jobs",
    "check_world",
    "compare",
    "convert",
    "critique_reward",
    "diagnose",
    "drop_rows",
    "estimate_labels",
    "evaluate",
    "evaluate_critic",
    "export_critiques",
    "export_review",
    "export_verl",
    "filter_dialogues",
    "grade",
    "grade_reply",
    "import_review",
    "import_tools",
    "index_tools",
    "init",
    "job_status",
    "label",
    "load_environment",
    "load_scorer",
    "open_tools",
    "pairs",
    "play_episodes",
    "preview",
    "publish",
    "pull_review",
    "push_review",
    "report",
    "restore_rows",
    "review_status",
    "robustness",
    "run",
    "score",
    "scrub",
    "serve",
    "serve_environment",
    "show_row",
    "solve",
    "status",
    "submit_jobs",
    "submit_teaching",
    "teach",
    "train",
    "train_critic",
    "verl_reward",
]
