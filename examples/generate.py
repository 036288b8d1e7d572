"""Continues a text with a published language model, and a key-value cache.

One program takes the prompt and every later token, since both its lengths are
dynamic. The cache stays on the device.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from torch.export import Dim

import tuff

type Cache = list[tuple[Any, Any]]


class Step(torch.nn.Module):
    """Gives the likeliest next token, and the cache with the new tokens in it."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor, past: Cache) -> tuple[torch.Tensor, Cache]:
        cache: Any = transformers.DynamicCache(past)
        logits = self.model(tokens, past_key_values=cache, logits_to_keep=1).logits
        return logits.argmax(-1), [(x.keys, x.values) for x in cache.layers]


def generate(model: Any, prompt: torch.Tensor, count: int) -> Iterator[int]:
    example = torch.zeros(1, 3, dtype=torch.long)
    with torch.no_grad():
        past = [(x.keys, x.values) for x in model(example).past_key_values.layers]
    shapes = {1: Dim.DYNAMIC}, [({2: Dim("past")}, {2: Dim("past")})] * len(past)
    step = tuff.from_torch(Step(model).eval(), (example, past), dynamic_shapes=shapes)

    tokens, cache = prompt, [(k[:, :, :0], v[:, :, :0]) for k, v in past]
    for _ in range(count):
        tokens, cache = step(tokens, cache)
        yield int(tokens.item())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="Volcanic ash hardens into")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--tokens", type=int, default=32)
    arguments = parser.parse_args()
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForCausalLM.from_pretrained(arguments.model)
    prompt = tokenizer(arguments.prompt, return_tensors="pt").input_ids
    limit = model.config.max_position_embeddings
    if not 0 < prompt.numel() <= limit - arguments.tokens:
        parser.error(f"expected a prompt, and no more than {limit} tokens in all")
    opening = arguments.prompt
    for token in generate(model, prompt, arguments.tokens):
        print(opening + tokenizer.decode(token), end="", flush=True)
        opening = ""
    print()


if __name__ == "__main__":
    main()
