import asyncio
import random

import pytest
from rejoinder.agent import acts as a
from rejoinder.nlu.parser.prepared import tag_together
from rejoinder.server.batching import Batcher

PHRASES = ["Thai food", "not Greek", "in the old town", "for two", "under $30", "at 7pm", "thanks", "???"]
CONTEXTS = [[], [a.Request("people", {})], [a.Request("area", {})], [a.Offer({"name": "Lotus"}, 3, "key")]]


def messages(count):
    draw = random.Random(0)
    return [(" ".join(draw.sample(PHRASES, draw.randint(1, 5))), draw.choice(CONTEXTS)) for _ in range(count)]


def test_a_reading_does_not_depend_on_what_others_sent(english):
    language, batcher = english("bistro"), Batcher()

    async def read(text, context):
        await batcher.tag(prepared := language.prepare(text, context))
        return language.parse(prepared, context)

    async def all_at_once():
        return await asyncio.gather(*(read(*one) for one in messages(100)))

    for together, (text, context) in zip(asyncio.run(all_at_once()), messages(100), strict=True):
        assert together == language.parse(text, context), text


def test_a_text_that_was_prepared_for_another_question_is_read_again(english):
    language, people, time = english("diners"), [a.Request("people", {})], [a.Request("time", {})]
    tag_together([prepared := language.prepare("4", people)])
    assert language.parse(prepared, time) == language.parse("4", time) != language.parse("4", people)


def test_a_sender_who_leaves_or_a_batch_that_fails_holds_nobody_up(english):
    language, batcher = english("bistro"), Batcher()

    async def play():
        leaves, stays = (asyncio.create_task(batcher.tag(language.prepare(text, []))) for text in PHRASES[:2])
        await asyncio.sleep(0)
        leaves.cancel()
        await stays
        with pytest.raises(AttributeError):
            await batcher.tag("never prepared")
        await batcher.tag(prepared := language.prepare("Thai food", []))
        return prepared

    assert [span.slot for span in asyncio.run(play()).taggings[0].spans] == ["cuisine"]
