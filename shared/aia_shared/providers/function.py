"""A Python function as the chatbot."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from aia_shared.calls import Request
from aia_shared.providers.transport import Completion, Failure

ChatFunction = Callable[[str], str | Awaitable[str | None] | None]


class FunctionChatbot:
    def __init__(self, function: ChatFunction, concurrency: int) -> None:
        self.secrets: list[str] = []
        self._function = function
        # A plain function may block, so each call in flight gets a thread.
        self._threads = ThreadPoolExecutor(concurrency, thread_name_prefix="aia-target")

    async def send(self, request: Request) -> Completion:
        reply: object
        try:
            if inspect.iscoroutinefunction(self._function):
                reply = self._function(request.prompt)
            else:
                loop = asyncio.get_running_loop()
                reply = await loop.run_in_executor(self._threads, self._function, request.prompt)
            if inspect.isawaitable(reply):
                reply = await reply
        except Exception as error:
            raise Failure("transient", f"it raised {type(error).__name__}: {error}") from error
        if reply is not None and not isinstance(reply, str):
            raise Failure("rejected", f"it returned {type(reply).__name__}, not text")
        return Completion(reply or "")

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
