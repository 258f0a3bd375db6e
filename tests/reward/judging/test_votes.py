import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reward.features.context import Context
from reward.judging.votes import Vote, replies_agree
from reward.model.scores import Score
from toolchat.records import Call, MalformedCall, Message, Tool

PROPERTIES = {
    "id": {"type": "string"},
    "limit": {"type": "number", "default": 10},
    "summary": {"type": "string"},
}
DICTATED = "please call me back before noon today"
CONTEXT = Context(
    [Tool(name=name, parameters={"type": "object", "properties": PROPERTIES}) for name in ("get", "put")],
    [Message(role="user", content=f'Note "{DICTATED}" on my account.')],
)


def calling(*arguments):
    return Message(role="assistant", calls=tuple(Call(name="get", arguments=one) for one in arguments))


def saying(text):
    return Message(role="assistant", content=text)


def scored(*values):
    return [Score(score=value, evidence=value, network=0, lost_tokens=0, suspects=()) for value in values]


A, B = calling({"id": "a"}), calling({"id": "b"})
ARGUMENTS = st.fixed_dictionaries(
    {"id": st.sampled_from(["cus_aB1", "cus_Ab1", "paris", "Paris"])},
    optional={"limit": st.sampled_from([1, 1.0, True, 10])},
)
CALLS = st.builds(Call, name=st.sampled_from(["get", "put"]), arguments=ARGUMENTS)
REPLIES = st.lists(CALLS, max_size=3).map(lambda calls: Message(role="assistant", calls=tuple(calls)))
SAMPLES = st.lists(REPLIES, min_size=1, max_size=8)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        (calling({"id": "cus_aB1"}), calling({"id": "cus_Ab1"}), False),
        (calling({"id": "Paris"}), calling({"id": "paris"}), True),
        (calling({"id": "a"}, {"id": "b"}), calling({"id": "b"}, {"id": "a"}), True),
        (calling({"id": "a"}, {"id": "a"}), calling({"id": "a"}, {"id": "b"}), False),
        (calling({"id": "a"}, {"id": "a"}), A, False),
        (calling({"limit": 2}), calling({"limit": 2.0}), True),
        (calling({"limit": 1}), calling({"limit": True}), False),
        (calling({"id": "a", "limit": 10}), A, True),
        (
            calling({"summary": "the user would like a call back"}),
            calling({"summary": "they ask us to ring by noon"}),
            True,
        ),
        (calling({"summary": DICTATED}), calling({"summary": "they ask us to ring by noon"}), False),
        (saying("Which one?"), saying("I can't."), True),
        (
            saying("Which one?"),
            Message(role="assistant", malformed=(MalformedCall(raw="{", reason="cut"),)),
            False,
        ),
    ],
)
def test_which_replies_agree(first, second, agree):
    assert replies_agree(CONTEXT, first, second) is replies_agree(CONTEXT, second, first) is agree


@seeded
@given(REPLIES, st.data())
def test_the_order_of_calls_does_not_count(reply, data):
    shuffled = reply.model_copy(update={"calls": tuple(data.draw(st.permutations(reply.calls)))})
    assert replies_agree(CONTEXT, reply, shuffled)


@seeded
@given(SAMPLES, st.data())
def test_the_order_of_samples_changes_no_count_and_no_probability(samples, data):
    order = data.draw(st.permutations(range(len(samples))))
    vote, shuffled = Vote(CONTEXT, samples), Vote(CONTEXT, [samples[index] for index in order])
    assert shuffled.counts == [vote.counts[index] for index in order]
    assert shuffled.top_probability() == pytest.approx(vote.top_probability())


@seeded
@given(SAMPLES)
def test_each_sample_votes_once_and_with_all_that_it_agrees_with(samples):
    vote = Vote(CONTEXT, samples)
    assert sum(cluster.votes for cluster in vote.clusters) == len(samples)
    assert vote.counts == [sum(replies_agree(CONTEXT, one, other) for other in samples) for one in samples]
    assert vote.counts[vote.best_index()] == max(vote.counts)


def test_votes_and_scores_trade_off_by_the_vote_weight():
    vote = Vote(CONTEXT, [A, calling({"id": "A"}), B])
    vote.add_scores(scored(0, 1, 2))
    assert (vote.best_index(vote_weight=0), vote.best_index(vote_weight=3)) == (2, 1)


def test_none_is_right_competes_with_a_score_of_zero():
    assert Vote(CONTEXT, [A]).top_probability() == pytest.approx(1 / 2)
    assert Vote(CONTEXT, [A, A, B]).top_probability() == pytest.approx(8 / (8 + 1 + 1))


def test_a_nominated_reply_casts_no_vote():
    vote = Vote(CONTEXT, [A])
    assert (vote.nominate(A).votes, vote.nominate(B).votes, len(vote.clusters)) == (1, 0, 2)


def test_a_reply_in_words_represents_its_cluster_by_doing_what_most_do():
    samples = [saying("I can't do that."), saying("Which order is it?"), saying("What is the order number?")]
    assert Vote(CONTEXT, samples).best_index() == 1
