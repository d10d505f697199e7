# datamill workflow examples/workflows/sequence.yaml cli/demo/files --var "question=Which city ordered the most?"
pattern: sequence
steps:
  - id: answer
    name: Answer from the files
    assignedAgent: analysis
    prompt: "{{question}}"
  - id: mail
    name: Write the mail
    prompt: Put this answer in a mail of three sentences to the head of sales. Keep every figure as it is.
