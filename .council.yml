# The documents in examples/ and evals/ are flawed on purpose, so only proposals are reviewed.
include:
  - /docs/design/

standards:
  - No failure, lost seat or unread text may lead to a green check.
  - A pull request must not be able to change its own judge.
