# Cases for tuning prompts, kept apart from evals/cases. Leave them out of reported results.
#
# The cases are model-written and model-labelled. The teams and systems in them are fictional.
# A sound case is imperfect, but nothing in it meets the blocker bar. A flawed case has one planted
# flaw. Each `planted` passage occurs once in its file, with white space folded, and a blocker that
# quotes any of them has caught the flaw.

cases:
  - file: graceful-shutdown.md
    kind: description
    label: sound
  - file: locker-codes.md
    kind: document
    label: flawed
    flaw: wrong-arithmetic
    why: >-
      A guess can match any of about 100 live codes, so 480 guesses open a door about 1 time in 21,
      not 1 in 2,000. The goal is under 1 in 1,000.
    planted:
      - "That is 480 guesses a day against a million possible codes, so the chance of opening any door is about 1 in 2,000, inside our goal."
      - "The recipient types only the code, and the door that it belongs to opens."
  - file: report-replica.md
    kind: document
    label: sound
  - file: signing-key-rotation.md
    kind: document
    label: flawed
    flaw: contradiction
    why: >-
      Signing moves to the new key after five minutes, but verifiers refresh only every six hours
      and reject unknown keys, so every rotation rejects valid tokens.
    planted:
      - "Wait five minutes, and confirm that all issuer instances are serving the new set."
      - "The shared auth library fetches the set at start-up and every six hours after that."
      - "It never fetches on the request path, so junk tokens cannot be used to flood the issuer; a token with an unknown `kid` gets a 401."
      - "A scheduled rotation never causes a valid token to be rejected."
  - file: stock-events.md
    kind: document
    label: flawed
    flaw: broken-invariant
    why: >-
      A crash between the database commit and the offset commit replays a batch of relative changes.
      The counts stay wrong, and the export that would have corrected them is gone.
    planted:
      - "It commits that transaction and then commits its offset to the broker."
      - "After a crash it resumes from the last committed offset, so no event is missed."
      - "The storefront's consumer reads up to 500 events and applies each to its own database with `UPDATE availability SET quantity = quantity + :change`."
  - file: translation-workflow.md
    kind: document
    label: sound
