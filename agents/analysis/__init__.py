"""The `analysis` kind. `loop` has its phases; `prompts` has what each role is told."""
