"""Human review: which cases reviewers get, what they see, and what their verdicts change."""
