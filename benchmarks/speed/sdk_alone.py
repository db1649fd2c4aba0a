"""The floor under our audit: its three posts through the openai SDK, and nothing else.

The requests are encoded beforehand, and no answer is read.
"""

import asyncio
import json

from bare_loop import Client, for_each_prompt, read_job
from openai import omit


async def main() -> None:
    client = Client(job := read_job())
    asked = [client.reply_request("Hello")]
    asked += [client.verdict_request(role, "Hello", "Hello") for role in ("gate", "behaviors")]
    bodies = [json.dumps(request).encode() for request in asked]
    options = {"headers": dict.fromkeys(job["unsent_headers"], omit)}

    async def post(_: str) -> None:
        for body in bodies:
            await client.sdk.post(url, cast_to=bytes, content=body, options=options)

    url = f"{job['url']}/chat/completions"
    await for_each_prompt(job, post)
    await client.close()


if __name__ == "__main__":
    asyncio.run(main())
