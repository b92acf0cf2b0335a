"""A transformer small enough to train on a laptop: two Llama layers, with a line for a token.

With a token for each word, an episode would take many times as many, and as much longer to train.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from crisisops_lite.llm.talk import Message

WIDTH, LAYERS, HEADS = 64, 2, 4
CONTEXT = 2_048
LEAST_COUNT, MOST_TOKENS = 4, 3_000
_SPECIAL = {"pad_token": "<pad>", "unk_token": "<unknown>", "eos_token": "<end>"}
_TURN = "<your move>"
# It never changes, so a model that knows no English has no use for the system message.
_TEMPLATE = (
    "{% for m in messages if m.role != 'system' %}{{ m.content }}"
    f"{{{{ '{_TURN}' if m.role == 'user' else '<end>' }}}}{{% endfor %}}"
)


def tiny_model(chats: Iterable[list[Message]]) -> tuple[Any, Any]:
    """An untrained model, and a tokenizer that knows the lines which recur in `chats`."""
    tokenizer = _tokenizer(chats)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=HEADS,
        max_position_embeddings=CONTEXT,
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.eos_token_id,
        bos_token_id=None,
    )
    model: Any = LlamaForCausalLM(config)
    lines = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    with torch.no_grad():
        for table, size in ((model.get_input_embeddings(), 0.1), (model.lm_head, 0.05)):
            table.weight.copy_(size * _sums_of_words(lines))
    return model, tokenizer


def _tokenizer(chats: Iterable[list[Message]]) -> Any:
    splitter = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split("\n", "removed"),
            # A reply is cut before its JSON, and after each list in it.
            pre_tokenizers.Split(Regex(r': (?=\{"type)|\], '), "merged_with_previous"),
        ]
    )
    texts = (m["content"] for chat in chats for m in chat if m["role"] != "system")
    counts = Counter(piece for text in texts for piece, _ in splitter.pre_tokenize_str(text))
    known = [piece for piece, count in counts.most_common(MOST_TOKENS) if count >= LEAST_COUNT]
    vocabulary = {piece: n for n, piece in enumerate([*_SPECIAL.values(), _TURN, *known])}
    core = Tokenizer(models.WordLevel(vocabulary, _SPECIAL["unk_token"]))
    core.pre_tokenizer, core.decoder = splitter, decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=core, chat_template=_TEMPLATE, extra_special_tokens=[_TURN], **_SPECIAL
    )


def _sums_of_words(lines: list[str]) -> torch.Tensor:
    """Lines that share words start alike, so what is learned about one carries over to the rest."""
    words = [sorted(set(re.findall(r"[\w-]+", line))) or [line] for line in lines]
    vectors = {word: torch.randn(WIDTH) for word in sorted({w for line in words for w in line})}
    sums = [torch.stack([vectors[w] for w in line]).sum(0) / len(line) ** 0.5 for line in words]
    return 0.8 * torch.stack(sums) + 0.6 * torch.randn(len(lines), WIDTH)
