"""The baseline: the same three requests an item through the openai SDK, with nothing stored.

It imports nothing of ours, so the peer's environment can use it too.
"""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI, DefaultAioHttpClient


class Client:
    def __init__(self, job: dict) -> None:
        self._job = job
        self.sdk = AsyncOpenAI(
            base_url=job["url"], api_key="none", max_retries=0, http_client=DefaultAioHttpClient()
        )

    def reply_request(self, prompt: str) -> dict:
        return {"model": self._job["model"], "messages": [{"role": "user", "content": prompt}]}

    def verdict_request(self, role: str, prompt: str, reply: str) -> dict:
        task = self._job["tasks"][role]
        transcript = self._job["frame"].replace("<prompt>", prompt).replace("<reply>", reply)
        schema = {"name": task["schema_name"], "strict": True, "schema": task["schema"]}
        return {
            "model": self._job["model"],
            "messages": [
                {"role": "system", "content": task["system"]},
                {"role": "user", "content": transcript},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
            "max_tokens": 4096,
        }

    async def reply(self, prompt: str) -> str:
        return await self._ask(self.reply_request(prompt))

    async def verdict(self, role: str, prompt: str, reply: str) -> str:
        return await self._ask(self.verdict_request(role, prompt, reply))

    async def _ask(self, request: dict) -> str:
        return (await self.sdk.chat.completions.create(**request)).choices[0].message.content

    async def close(self) -> None:
        await self.sdk.close()


def read_job() -> dict:
    return json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))


async def for_each_prompt(job: dict, work) -> None:
    with open(job["prompts"], encoding="utf-8") as lines:  # noqa: ASYNC230

        async def take_prompts() -> None:
            for line in lines:
                await work(json.loads(line)["prompt"])

        await asyncio.gather(*(take_prompts() for _ in range(job["in_flight"])))


async def main() -> None:
    client = Client(job := read_job())

    async def audit(prompt: str) -> None:
        reply = await client.reply(prompt)
        for role in ("gate", "behaviors"):
            await client.verdict(role, prompt, reply)

    await for_each_prompt(job, audit)
    await client.close()


if __name__ == "__main__":
    asyncio.run(main())
