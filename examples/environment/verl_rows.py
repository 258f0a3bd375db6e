"""Score a reply to an exported row, as verl does: python verl_rows.py EXPORT"""

import runpy
import sys
from pathlib import Path

import pyarrow.parquet as pq
from agent import reply_to

export = Path(sys.argv[1])
compute_score = runpy.run_path(str(export / "reward.py"))["compute_score"]
row = pq.read_table(export / "train.parquet").to_pylist()[0]
reward = compute_score(
    data_source=row["data_source"],
    solution_str=reply_to(row["prompt"])["content"],
    ground_truth=row["reward_model"]["ground_truth"],
    extra_info=row["extra_info"],
)
print("reward", reward)
