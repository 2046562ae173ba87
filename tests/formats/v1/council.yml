include: [docs/design/]
standards: [Say how it is rolled back.]
routes:
  - paths: [docs/design/]
    n: 3
