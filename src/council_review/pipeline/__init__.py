"""One run from start to end: select, reuse or convene, update the ledger."""
