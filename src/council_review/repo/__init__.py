"""What is read from a repository: changes, documents, personas, context and the local ledger."""
