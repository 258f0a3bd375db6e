"""The student, which is the model that the data is for: sampling its replies, and training it."""
