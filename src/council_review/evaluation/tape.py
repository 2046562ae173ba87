"""Keep a run's replies, so that the pipeline can judge the same ones under another rule with no call."""

from dataclasses import dataclass

from council_review.models.base import Call, Model, ModelError, Reply, Request
from council_review.models.vendors import Vendors

Tape = dict[str, Reply]


class Recorder(Vendors):
    def __init__(self, vendors: Vendors) -> None:
        super().__init__(vendors.credentials)
        self.tape: Tape = {}

    def connect(self, spec: str) -> Model:
        return _Taped(spec, self.tape, super().connect(spec))


class Player(Vendors):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder.credentials)
        self._tape = recorder.tape

    def connect(self, spec: str) -> Model:
        return _Taped(spec, self._tape, None)


@dataclass
class _Taped:
    spec: str
    tape: Tape
    live: Model | None

    async def ask(self, request: Request, call: Call) -> Reply:
        key = repr((self.spec, request.shared, request.turns, request.schema))
        if self.live:
            self.tape[key] = await self.live.ask(request, call)
        if key not in self.tape:
            raise ModelError("This call got no reply in the run that is being scored again.")
        return self.tape[key]

    async def close(self) -> None:
        if self.live:
            await self.live.close()
