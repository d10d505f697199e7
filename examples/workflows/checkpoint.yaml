# datamill workflow examples/workflows/checkpoint.yaml --var "change=Delivery will cost 4 euros from 1 March."
# It stops before the second step, and prints the `datamill decide` command that goes on.
pattern: checkpoint
steps:
  - id: draft
    name: Draft the notice
    prompt: "Draft a short notice that tells customers of this change: {{change}}"
  - id: translate
    name: Translate it
    requiresApproval: true
    prompt: Give the notice in English, German and French.
