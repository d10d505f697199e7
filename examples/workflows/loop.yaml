# datamill workflow examples/workflows/loop.yaml --var "text=Owing to the fact that stock is low, delays may be experienced."
pattern: loop
loopConfig:
  maxIterations: 5
  timeBudgetMs: 120000
steps:
  - id: tighten
    name: Tighten the text
    prompt: |
      Rewrite this text, or your last version of it, in fewer and plainer words. It is done when no word can go.

      {{text}}
