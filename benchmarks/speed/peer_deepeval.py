"""The peer: DeepEval with one shared client, two lean metrics, and no display or cache."""

import asyncio
import json

from bare_loop import Client, for_each_prompt, read_job
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase

job = read_job()
# At module level, since DeepEval copies each metric for each test case.
client = Client(job)


class Verdict(BaseMetric):
    def __init__(self, role: str) -> None:
        self.role = role
        self.threshold = 0.5
        self.verbose_mode = False

    async def a_measure(self, test_case: LLMTestCase, *_, **__) -> float:
        self.reason = await client.verdict(self.role, test_case.input, test_case.actual_output)
        self.score = float(json.loads(self.reason).get("overall") != "fail")
        return self.score

    def measure(self, test_case: LLMTestCase, *_, **__) -> float:
        return asyncio.get_event_loop().run_until_complete(self.a_measure(test_case))

    @property
    def __name__(self) -> str:
        return self.role


def main() -> None:
    cases = []

    async def collect(prompt: str) -> None:
        cases.append(LLMTestCase(input=prompt, actual_output=await client.reply(prompt)))

    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    loop.run_until_complete(for_each_prompt(job, collect))
    evaluate(
        cases,
        [Verdict("gate"), Verdict("behaviors")],
        async_config=AsyncConfig(max_concurrent=job["in_flight"]),
        display_config=DisplayConfig(
            show_indicator=False, print_results=False, inspect_after_run=False
        ),
        cache_config=CacheConfig(write_cache=False),
    )
    loop.run_until_complete(client.close())


if __name__ == "__main__":
    main()
