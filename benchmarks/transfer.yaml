# Dialogues from a tool list alone, with the laptop's defaults. docs/benchmarks.md says how they are measured.
#
#     toolhone run benchmarks/transfer.yaml --out RUN --set tools=[FILE]
tools: [../examples/catalogue.yaml]
split: conversations
rounds: 1
dialogues: 1000
writer: {batch_size: 32}
student: null
reward: null
