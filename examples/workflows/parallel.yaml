# datamill workflow examples/workflows/parallel.yaml --var "proposal=Offer free returns for 100 days."
pattern: parallel
steps:
  - id: finance
    name: Finance
    prompt: "What could this cost or earn, and what would you need to know? {{proposal}}"
  - id: operations
    name: Operations
    prompt: "What would this change in the warehouse? {{proposal}}"
  - id: customers
    name: Customers
    prompt: "How might customers use and misuse this? {{proposal}}"
  - id: advice
    name: Advice
    dependsOn: [finance, operations, customers]
    prompt: Weigh the three views and advise, in one paragraph. Say where they disagree.
