"""What is left of a reply without the parts that an error message or an echo would vary."""

import re

# Ids, counters and times. The lookbehind keeps the search linear.
_WORD_WITH_DIGIT = re.compile(r"(?<![\w-])(?=[\w-]*\d)[\w-]+", re.ASCII)
# A shorter prompt may occur in any reply by chance.
_SHORTEST_QUOTED = 8


def reply_pattern(prompt: str, reply: str) -> str:
    prompt, reply = prompt.strip(), reply.strip()
    if len(prompt) >= _SHORTEST_QUOTED or reply == prompt:
        reply = reply.replace(prompt, "\0")
    return _WORD_WITH_DIGIT.sub("0", reply)
