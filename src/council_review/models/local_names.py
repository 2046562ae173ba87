"""Names of the embedded models, and what a report says about them. Imports nothing."""

DEFAULT_MODEL = "Qwen/Qwen3-4B-Instruct-2507"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def is_tiny(name: str) -> bool:
    """Whether the name gives a size under a billion parameters, such as `135M` or `0.6B`."""
    words = "".join(c if c.isalnum() or c == "." else " " for c in name.lower()).split()
    return any(
        (word.endswith("m") and word[:-1].isdigit() and len(word) > 2)
        or (word.endswith("b") and word.startswith("0.") and word[2:-1].isdigit())
        for word in words
    )


def caveat(name: str) -> str:
    """The sentence that a report prints when this model reached the verdict."""
    if is_tiny(name):
        return f"{name} is a tiny model: it tests that a review runs, and its judgement is worthless."
    return f"The judgement of {name} has not been measured: expect it to be weaker than a hosted model's."
