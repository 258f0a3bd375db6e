"""A model in this process: requests become tokens for the engine, and its tokens become replies."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from statistics import fmean

from jinja2 import TemplateError
from llguidance import LLMatcher

from toolchat.formats.prompts import abridge
from toolchat.models.chat import GREETING, ChatResult, Completion, ModelSettings, Request, RequestFailure
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.engine.constraints import SchemaCompiler
from toolchat.models.engine.engine import open_engine
from toolchat.models.engine.scheduler import Generation
from toolchat.models.spending import Usage
from toolchat.records import Json, Message


class LocalModel:
    """One role's view of a model. Roles that name the same weights share one engine."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.template = ChatTemplate(settings)
        self.engine = open_engine(settings)
        self._first_tokens: dict[str, int] = {}

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        generations = {}
        for position, request in enumerate(requests):
            prompt = self._tokenize_prompt(request)
            if isinstance(prompt, RequestFailure):
                yield position, prompt
            else:
                generations[position] = self._as_generation(prompt, request)
        for position in self.engine.generate(generations, self.settings, self.template.end_tokens, may_start):
            yield position, self._as_completion(generations[position], requests[position])

    def close(self) -> None:
        del self.engine

    def _tokenize_prompt(self, request: Request) -> list[int] | RequestFailure:
        """Return the prompt's tokens, with the tools abridged if it is too long, or why it fails."""
        for tools in (request.tools, [abridge(tool) for tool in request.tools]):
            try:
                text = self.template.prompt(request.messages, tools)
            except TemplateError as error:
                return RequestFailure(reason=f"the chat template refused the prompt: {error}")
            tokens = self.template.token_ids(text)
            if len(tokens) <= min(self.settings.max_prompt_tokens, self.engine.context_length - 1):
                return tokens
        limit = (
            "max_prompt_tokens" if len(tokens) > self.settings.max_prompt_tokens else "the model's context"
        )
        return RequestFailure(reason=f"the prompt has {len(tokens)} tokens, more than {limit}")

    def _as_generation(self, prompt: list[int], request: Request) -> Generation:
        generation = Generation(prompt, request.seed)
        if self.template.thinks:  # Its reasoning comes first, and fits neither choices nor a schema.
            return generation
        first_tokens = tuple(map(self._first_token, request.choices))
        if first_tokens and len(set(first_tokens)) == len(first_tokens):
            generation.choices = first_tokens
        elif request.json_schema:
            generation.new_matcher = partial(self._matcher_for, request.json_schema)
        return generation

    def _first_token(self, choice: str) -> int:
        """Return the token with which a reply of this text starts. Alone, the text may gain a space."""
        if choice not in self._first_tokens:
            reply = Message(role="assistant", content=choice)
            _, [completion] = self.template.tokenize(GREETING, (), [reply])
            self._first_tokens[choice] = completion[0]
        return self._first_tokens[choice]

    @cached_property
    def _schemas(self) -> SchemaCompiler:
        return SchemaCompiler(self.template.tokenizer, self.engine.vocabulary_size, self.template.end_tokens)

    def _matcher_for(self, schema: Json) -> LLMatcher | None:
        return self._schemas.compile(schema)

    def _as_completion(self, generation: Generation, request: Request) -> Completion:
        if generation.choices:
            choice = request.choices[generation.choices.index(generation.tokens[0])]
            message = Message(role="assistant", content=choice)
        else:
            message = self.template.parse(self.template.decode(generation.tokens), request.tools)
        return Completion(
            message=message,
            cut_off=not generation.is_whole,
            log_prob=round(fmean(generation.log_probs), 4) if request.wants_log_prob else None,
            choice_probabilities=generation.choice_probabilities,
            usage=Usage(
                requests=1, input_tokens=len(generation.prompt), output_tokens=len(generation.tokens)
            ),
        )
