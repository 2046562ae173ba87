"""A small design with two flaws that the scripted reviewer knows."""

PATH = "docs/design/queue.md"

FLAW = "The worker acknowledges each message before it writes the order."
CURE = "The worker acknowledges each message after it writes the order."
SECOND_FLAW = "The old table is dropped on the first day."
SECOND_CURE = "The old table is dropped once the counts match."
GOAL = "No accepted order is ever lost."
ROLLBACK = "Turning the flag off sends orders down the old path again."

FLAWS = {FLAW: CURE, SECOND_FLAW: SECOND_CURE}

SOUND = f"""\
# Order queue

## Goals

{GOAL} Checkout answers in under a second.

## Design

Checkout puts each order on a durable queue. A pool of workers reads from that queue.
{CURE}
Writes are keyed by order id, so a repeated message changes nothing.

## Migration

New orders go to both tables for two weeks. A nightly job compares the row counts.
{SECOND_CURE}

## Rollback

{ROLLBACK}
"""
FLAWED = SOUND.replace(CURE, FLAW)
TWICE_FLAWED = FLAWED.replace(SECOND_CURE, SECOND_FLAW)
FLAW_LINE = 10
