"""What a run is expected to cost, and the limits that refuse it before any call."""

from collections import Counter
from collections.abc import Sequence

from council_review.core.document import estimate_tokens
from council_review.core.outcome import Usage
from council_review.models.base import Tokens
from council_review.models.caller import usage_of
from council_review.models.vendors import has_tools
from council_review.pipeline.case import Case
from council_review.settings.schema import Config

INSTRUCTION_TOKENS = 1_200
SEAT_TOKENS = 900
"""A persona, the task and the schema."""
REPLY_TOKENS = 700
OUTPUT_TOKENS = 2_500
"""A reply and the thinking before it."""
RESEARCH_CALLS = 3
LOOKUP_TOKENS = 3_000
"""What the tools return in one turn."""
WEB_SEARCHES = 2
WEB_SEARCH_TOKENS = 6_000


def estimate(case: Case) -> Usage:
    """Input as it will be sent, typical output, and no repair turns."""
    if not case.needs_model:
        return Usage()
    plan, policy = case.plan, case.policy
    texts = (case.document.text, *case.scope.removed, *(item.text for item in case.context), *policy.standards)
    shared = INSTRUCTION_TOKENS + sum(map(estimate_tokens, texts))
    convenes = case.convene != "no"
    rounds = plan.rounds if convenes else (len(case.entry.owed),) if case.entry.owed else ()
    seats = plan.seats if convenes else case.entry.owed
    usage, said = Usage(), 0
    for size in rounds:
        own = SEAT_TOKENS + said + (LOOKUP_TOKENS * (RESEARCH_CALLS - 1) if policy.research != "off" else 0)
        if policy.single_context:
            usage += usage_of(plan.critic_model, Tokens(shared + own * size, OUTPUT_TOKENS + REPLY_TOKENS * size))
        else:
            models = [seat.model or plan.critic_model for seat in seats[-size:]] or [plan.critic_model] * size
            for model, calls in Counter(models).items():
                first = (
                    Tokens(own, OUTPUT_TOKENS, cache_write=shared) if calls > 1 else Tokens(own + shared, OUTPUT_TOKENS)
                )
                usage += usage_of(model, first)
                for _ in range(calls - 1):
                    usage += usage_of(model, Tokens(own, OUTPUT_TOKENS, cache_read=shared))
        said += REPLY_TOKENS * size
    if policy.research != "off" and rounds:
        researchers = [seat.model or plan.critic_model for seat in seats] or [plan.critic_model] * max(rounds)
        researchers = [plan.critic_model] if policy.single_context else list(filter(has_tools, researchers))
        usage += _research(researchers, shared, web=policy.research == "web")
    chair_calls = (plan.chair_calls if convenes else len(rounds)) + bool(case.judge)
    for _ in range(chair_calls):
        usage += usage_of(policy.synthesis_model, Tokens(shared + SEAT_TOKENS + said, OUTPUT_TOKENS))
    return usage


def _research(models: Sequence[str], shared: int, *, web: bool) -> Usage:
    """A request with tools has its own cached prefix, and each turn reads the turns before it from the cache."""
    usage, searches = Usage(), WEB_SEARCHES if web else 0
    for index, model in enumerate(models):
        written = shared if models.index(model) == index else 0
        own = SEAT_TOKENS + searches * WEB_SEARCH_TOKENS
        usage += usage_of(model, Tokens(own, REPLY_TOKENS, written, shared - written, searches))
        for turn in range(RESEARCH_CALLS - 1):
            read = shared + (own + turn * LOOKUP_TOKENS if turn else 0)
            usage += usage_of(model, Tokens(0, REPLY_TOKENS, LOOKUP_TOKENS + (0 if turn else own), read))
    return usage


def refusal(cases: Sequence[Case], config: Config) -> str:
    """The first limit that the run is over, with the setting that raises it. Empty if there is none."""
    paid = [case for case in cases if case.needs_model]
    for case in paid:
        if case.size_bytes > config.max_document_kb * 1024:
            return (
                f"{case.document.path} has {-(-case.size_bytes // 1024):,} KB of text, over the limit of "
                f"{config.max_document_kb} KB. Split it, or raise {_setting('max_document_kb')}."
            )
    if len(paid) > config.max_documents:
        return (
            f"{len(paid)} documents need a review, over the limit of {config.max_documents}. Exclude some, or raise "
            f"{_setting('max_documents')}."
        )
    cost = sum(estimate(case).cost_usd or 0 for case in paid)
    if cost > config.max_cost_usd:
        return (
            f"This run would cost about ${cost:.2f}, over the limit of ${config.max_cost_usd:.2f}. Choose a cheaper "
            f"model or fewer seats, or raise {_setting('max_cost_usd')}."
        )
    return ""


def _setting(key: str) -> str:
    return f"`{key}` in .council.yml (COUNCIL_{key.upper()})"
