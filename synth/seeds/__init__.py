"""The user's own dialogues: made into training data,
and searched for values and wording that planned dialogues can borrow."""
