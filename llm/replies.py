"""Tells a whole reply from one that must not be used."""

from llm.errors import Malformed, PromptTooLong, Refused, Truncated
from llm.failures import SHORTEN
from llm.messages import Prompt, Reply
from llm.providers.base import Answer
from llm.tokens import was_cut


def judge(model: str, prompt: Prompt, answer: Answer) -> Reply:
    text, stop_reason, usage = answer
    if was_cut(prompt, usage.prompt_tokens):
        raise PromptTooLong(
            f"{model} read only {usage.prompt_tokens:,} tokens of the prompt. {SHORTEN}", usage
        )
    if stop_reason == "model_context_window_exceeded":
        raise PromptTooLong(f"The prompt left {model} too little room for its reply. {SHORTEN}", usage)
    if stop_reason == "max_tokens":
        raise Truncated(
            f"The reply of {model} stopped at {usage.output_tokens:,} of {prompt.max_tokens:,} tokens. "
            "Ask for less at a time or, if it stopped early, give the model a larger context.",
            usage,
        )
    if stop_reason == "refusal":
        raise Refused(f"{model} declined to answer. Reword the request, or use another model.", usage)
    if stop_reason not in ("end_turn", "stop_sequence"):
        raise Malformed(
            f"{model} stopped for an unexpected reason ({stop_reason!r:.40}). Retry, or use another model.",
            usage,
        )
    return Reply(text=text, model=model, usage=usage)
