"""Calls that end in a reply."""

import json

import pytest

from tests.kit.model_server import Fail, Raw, in_turn
from tests.llm.conftest import CHART, LOCAL, SONNET, both_protocols, prompt

FILES = "region,sales\n" * 2000


def completion(content="ok", **more):
    choice = {"message": {"content": content}, "finish_reason": "stop"}
    return Raw(json.dumps({"choices": [choice], **more}).encode())


@both_protocols
def test_a_prompt_arrives_whole_and_its_reply_is_priced(server, gateway, model):
    server.respond = lambda call: "Drei – 三"
    reply = gateway.complete(model, prompt())
    [call] = server.calls
    assert (reply.text, reply.model) == ("Drei – 三", model)
    assert call.text == "Be exact.\n\nsales.csv has 3 rows.\n\nHow many?"
    assert (call.protocol, call.body["max_tokens"]) == ("anthropic" if model == SONNET else "openai", 100)
    assert reply.usage.model_dump(exclude={"cost_usd"}) == call.usage
    per_input, per_output = (2, 10) if model == SONNET else (1, 2)
    assert reply.usage.cost_usd == pytest.approx(
        (call.usage["input_tokens"] * per_input + 3 * per_output) / 1e6
    )


@both_protocols
def test_the_second_call_of_a_run_reads_the_prefix_from_the_cache(server, gateway, model):
    first = gateway.complete(model, prompt(prefix=FILES, body="Plan.")).usage
    second = gateway.complete(model, prompt(prefix=FILES, body="Write the code.")).usage
    assert first.cache_read_tokens == 0
    assert second.cache_read_tokens > 0.98 * second.prompt_tokens
    assert second.cost_usd < 0.55 * first.cost_usd
    assert server.connections == 1


@both_protocols
@pytest.mark.parametrize("odd", [{"system": ""}, {"prefix": ""}, {"prefix": "\n"}, {"body": "a\0b\ud800"}])
def test_blank_parts_and_broken_text_do_not_fail_a_call(gateway, model, odd):
    assert gateway.complete(model, prompt(**odd)).text == "ok"


@both_protocols
def test_an_empty_reply_is_left_to_the_caller(server, gateway, model):
    server.respond = lambda call: ""
    assert gateway.complete(model, prompt()).text == ""


@both_protocols
def test_images_reach_the_model(server, gateway, model):
    gateway.complete(model, prompt(images=[CHART, CHART]))
    assert server.calls[0].images == [CHART.data] * 2
    assert server.calls[0].body_text == "How many?"


@pytest.mark.parametrize(
    "refusal",
    [
        Fail(400, "qwen3:8b is not a multimodal model"),
        Fail(500, "image input is not supported - hint: you may need to provide the mmproj"),
        Fail(404, "No endpoints found that support image input"),
        Fail(422, "content: Input should be a valid string"),
        Fail(413, "Too large"),
    ],
)
def test_a_model_that_takes_no_images_is_told_so_and_answers_from_the_text(server, gateway, refusal):
    server.respond = lambda call: refusal if call.images else "ok"
    assert gateway.complete(LOCAL, prompt(images=[CHART])).text == "ok"
    assert len(server.calls) == 2
    assert "could not be shown" in server.calls[1].text


def test_a_broken_image_does_not_keep_later_ones_from_the_model(server, gateway):
    assert gateway.complete(SONNET, prompt(images=[CHART.model_copy(update={"data": b"x"})])).text == "ok"
    gateway.complete(SONNET, prompt(images=[CHART]))
    assert server.calls[-1].images == [CHART.data]


def test_a_model_that_refuses_max_tokens_gets_the_newer_name_from_then_on(server, gateway_with):
    gateway = gateway_with(model_prices={"gpt-5": "free"})
    gateway.complete("gpt-5", prompt())
    gateway.complete("gpt-5", prompt())
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None, 100, 100]


@pytest.mark.parametrize(
    ("model", "marked"),
    [("gpt-5.6-sol", True), ("gpt-6", True), ("gpt-5.5", False), ("gpt-35-turbo", False), ("gpt-oss", False)],
)
def test_only_models_that_need_a_cache_breakpoint_get_one(server, gateway_with, model, marked):
    gateway_with(model_prices={model: "free"}).complete(model, prompt())
    assert ("prompt_cache_breakpoint" in json.dumps(server.calls[-1].body)) == marked


def test_a_prefix_sends_any_name_to_either_protocol(server, gateway):
    gateway.complete(f"anthropic:{LOCAL}", prompt())
    assert (server.calls[0].protocol, server.calls[0].model) == ("anthropic", LOCAL)


def test_a_local_server_needs_no_key(server, gateway_with):
    server.api_key = None
    assert gateway_with(openai_api_key=None).complete(LOCAL, prompt()).text == "ok"
    assert "test-key" not in str(server.calls[0].headers)


def test_thoughts_are_not_part_of_the_reply(server, gateway):
    blocks = [{"type": "thinking", "thinking": "<answer>2</answer>"}, {"type": "text", "text": "3"}]
    message = {"content": blocks, "stop_reason": "end_turn", "usage": {"input_tokens": 9, "output_tokens": 9}}
    server.respond = in_turn(Raw(json.dumps(message).encode()), "<think>\n<answer>2</answer></think>\n3")
    assert gateway.complete(SONNET, prompt()).text == gateway.complete(LOCAL, prompt()).text == "3"


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_a_call_that_the_server_did_not_count_costs_the_most_it_could(server, gateway, usage):
    server.respond = lambda call: completion(usage=usage)
    billed = gateway.complete(LOCAL, prompt()).usage
    assert (billed.input_tokens > 500, billed.output_tokens) == (True, prompt().max_tokens)
    assert 0 < billed.cost_usd <= gateway.worst_cost(LOCAL, prompt())


def test_cache_writes_and_reasoning_are_counted_on_chat_completions(server, gateway):
    details = {"cached_tokens": 10, "cache_write_tokens": 20}
    counts = {
        "prompt_tokens": 35,
        "completion_tokens": 1,
        "total_tokens": 42,
        "prompt_tokens_details": details,
    }
    server.respond = lambda call: completion(usage=counts)
    assert gateway.complete(LOCAL, prompt()).usage.model_dump() == {
        "input_tokens": 5,
        "output_tokens": 7,
        "cache_read_tokens": 10,
        "cache_write_tokens": 20,
        "cost_usd": pytest.approx((5 + 14 + 5 + 20) / 1e6),
    }
