from loops.stages.grade import GradeMetrics
from reward.judging.cascade import TierCost
from toolchat.models.spending import Usage


def test_tier_costs_add_up_across_stored_shards():
    judged = TierCost(seen=3, decided=2, seconds=0.5, usage=Usage(requests=6))
    shards = [
        GradeMetrics(tier_costs={"judge": judged}),
        GradeMetrics(tier_costs={"rules": TierCost(seen=9), "judge": judged}),
    ]
    first, second = (GradeMetrics.model_validate_json(shard.model_dump_json()) for shard in shards)
    assert first.merge(second).tier_costs == {
        "judge": TierCost(seen=6, decided=4, seconds=1, usage=Usage(requests=12)),
        "rules": TierCost(seen=9),
    }
