"""Small, constrained questions to a language model about one entity, tool or sentence of the policy.
The program checks each answer, and no answer is run as code."""
