# datamill workflow examples/workflows/planner-executor.yaml --var "subject=moving a shop's orders to a new database"
pattern: planner-executor
steps:
  - id: plan
    name: Plan
    prompt: Outline a runbook for {{subject}}.
  - id: procedure
    name: Write the procedure
    prompt: Write the numbered procedure, with a check after each risky action.
  - id: rollback
    name: Add the way back
    prompt: Give the whole procedure again, and add how to undo each risky action.
