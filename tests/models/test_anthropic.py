import asyncio

import pytest

from council_review.models.anthropic import ATTEMPTS, AnthropicModel
from council_review.models.base import Call, ModelError, Request, Tokens, Turn
from council_review.models.catalog import cost
from tests.standins.anthropic import KEY, HttpError, Stream

REQUEST = Request("system", "shared", (Turn("user", "task"),), {"type": "string"}, effort="low")


class Client:
    """The real SDK, on a clock that never sleeps."""

    def __init__(self, server, *answers, model="claude-opus-5-6", path=""):
        queue = iter(answers)
        server.answer = lambda call: next(queue, answers[-1])
        self.waits, self.spent = [], []
        self.model = AnthropicModel(model, api_key=KEY, base_url=server.url + path, sleep=self.sleep)

    async def sleep(self, seconds):
        self.waits.append(seconds)

    def ask(self):
        async def ask():
            try:
                return await self.model.ask(REQUEST, Call(lambda: None, self.spent.append, lambda: 600))
            finally:
                await self.model.close()

        return asyncio.run(ask())


@pytest.mark.parametrize("ending", ["early", "dropped", "overloaded_error", "api_error"])
def test_a_stream_that_breaks_is_retried_and_billed(model, ending):
    client = Client(model, Stream("first", ending=ending), Stream("second", output_tokens=40))
    assert client.ask().text == "second"
    assert [tokens.output for tokens in client.spent] == [1, 40]


def test_retry_after_is_obeyed(model):
    client = Client(model, HttpError(429, headers={"retry-after": "30"}), "done")
    assert (client.ask().text, client.waits) == ("done", [30])


def test_a_wait_past_the_deadline_is_not_begun(model):
    client = Client(model, HttpError(429, headers={"retry-after": "86400"}))
    with pytest.raises(ModelError, match="deadline"):
        client.ask()
    assert client.waits == []


def test_retries_are_bounded_and_outlast_a_per_minute_limit(model):
    client = Client(model, HttpError(429, headers={}))
    with pytest.raises(ModelError, match="rate limiting"):
        client.ask()
    assert len(model.calls) == ATTEMPTS
    assert sum(client.waits) >= 60


@pytest.mark.parametrize("error", [HttpError(401), HttpError(413), HttpError(429, code="enforced_spend_limit_reached")])
def test_what_cannot_improve_is_not_retried(model, error):
    with pytest.raises(ModelError):
        Client(model, error).ask()
    assert len(model.calls) == 1


def test_a_gateway_keeps_its_path(model):
    Client(model, "done", path="/gateway/anthropic").ask()
    assert model.calls[0].path == "/gateway/anthropic/v1/messages"


def test_a_model_without_effort_is_sent_none(model):
    assert Client(model, "done", model="claude-haiku-4-5").ask().stop == "complete"


def test_prices():
    assert cost("claude-opus-5-5", Tokens(10**6, 10**6, 10**6, 10**6)) == pytest.approx(4 + 20 + 5 + 0.2)
    assert cost("haiku", Tokens(200_000)) == pytest.approx(0.1)
    assert cost("claude-fable-5", Tokens(1)) is None
