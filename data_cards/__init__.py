"""What a run shows of itself, drawn from the RunRecord that the loop hands over."""
