"""Whether a server has read a whole request.

Some cut a request to fit their context, and say nothing. Ollama drops the oldest messages, which
are the examples, and then the start of the last one, which is the instruction. Only the count of
tokens betrays it, and the tokenizer is unknown. So a count can only raise a doubt. A probe settles
it: if more text at the start leaves the count as it was, the start is not read.
"""

from workbench.methods.llm.server import Reply, Request

_SMALLEST_CONTEXT, _SMALLEST_USUAL_CONTEXT = 1000, 2048
_MOST_LETTERS_A_TOKEN = 8
_LONGEST_PADDING = 300_000  # characters
_SLACK = 12  # tokens that a server keeps free, or counts on top of its context


def may_be_cut(request: Request, reply: Reply, context: float = 0) -> bool:
    """`context` is what the server is known to read. Without it, a power of two is assumed."""
    texts = [message["content"] for message in request["messages"]]
    most = list(map(_most_tokens, texts))
    if not reply.tokens or sum(most) <= max(context / 2, _SMALLEST_CONTEXT):
        return False
    read, words = reply.tokens[0], " ".join(texts).split()
    fewest = max(len(words), sum(map(len, words)) // _MOST_LETTERS_A_TOKEN)
    usual = max(_SMALLEST_USUAL_CONTEXT, 1 << (read - _SLACK).bit_length())
    # A message that is cut fills the context, whose size is a round number.
    is_full = usual - read <= _SLACK or any((read + 1) % size <= 3 for size in (1000, 1024))
    # An example is dropped whole if there is no room for it.
    needed = min(read + max(most[:-1], default=0), sum(most))
    room = max(context, read, _SMALLEST_USUAL_CONTEXT) if context else usual
    return fewest > max(read, context, _SMALLEST_CONTEXT) or is_full or needed > room


def _most_tokens(text: str) -> int:
    """Half a token for a byte of ASCII. A script that a model hardly knows takes nearly one."""
    plain = len(text.encode("ascii", "ignore"))
    return int(0.5 * plain + 0.8 * (len(text.encode()) - plain))


def probe_for(request: Request) -> Request:
    """Four times as long, so that a server that reads it all needs no probe for the next ones."""
    first, *others = request["messages"]
    texts = [message["content"] for message in request["messages"]]
    longer = first | {"content": "\n".join(texts * 3)[:_LONGEST_PADDING] + f"\n{texts[0]}"}
    return request | {"messages": [longer, *others], "max_tokens": 16}
