"""Generation in this process: a transformers model, fed by a scheduler that refills its batch.
On a CPU, a large model's linear layers run in int8."""
