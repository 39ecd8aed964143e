"""The transformer mention-pair scorer: any Hugging Face encoder, fine-tuned on sentence pairs."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ...devices import has_fast_bfloat16
from ...errors import ModelError
from ...events.mentions import EventMention, mentions_of
from ..protocols import Example, Features, ScoredPairs
from ..table import MentionTable

_FILE = "cross_encoder.safetensors"
# An action's sentence is cut to this many characters on each side of it.
_REACH = 120

# A text and its action's offsets.
_Side = tuple[str, int, int]


def _sides(table: MentionTable, pairs: np.ndarray) -> list[tuple[_Side, _Side]]:
    def side(mention: EventMention) -> _Side:
        text, (opening, closing) = mention.article.text, mention.sentence_offsets
        before = text[max(opening, mention.start_char - _REACH) : mention.start_char] + "["
        after = "]" + text[mention.end_char : min(closing, mention.end_char + _REACH)]
        action = mention.text[:_REACH]
        return before + action + after, len(before), len(before) + len(action)

    every = table.column(
        "sides",
        lambda: list(map(side, mentions_of(table.articles))),
    )
    return [(every[one], every[other]) for one, other in pairs.tolist()]


class CrossEncoder:
    """Reads both sentences at once, and classifies from the two actions' vectors. It uses no
    features. `positives` is the share of each batch that corefers."""

    def __init__(
        self,
        name: str,
        steps: int,
        batch_size: int = 16,
        learn_rate: float = 3e-5,
        positives: float = 0.25,
    ) -> None:
        self.name, self.steps, self.batch_size = name, steps, batch_size
        self.learn_rate, self.positives = learn_rate, positives

    @cached_property
    def _parts(self) -> tuple[Any, nn.ModuleDict]:
        from transformers import AutoModel, AutoTokenizer

        from ...pipeline.encoder import quiet_loading
        from ...pipeline.hub import without_hub_kernels

        try:
            with quiet_loading():
                tokenizer = AutoTokenizer.from_pretrained(self.name, trust_remote_code=False)
                encoder = AutoModel.from_pretrained(self.name, trust_remote_code=False)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The encoder '{self.name}' could not be loaded. Check its name and the network."
            ) from error
        # The word table is most of a multilingual model, and a few steps cannot improve it.
        without_hub_kernels(encoder).get_input_embeddings().requires_grad_(False)
        width = encoder.config.hidden_size
        head = nn.Sequential(nn.Linear(3 * width, 128), nn.GELU(), nn.Linear(128, 1))
        return tokenizer, nn.ModuleDict({"encoder": encoder, "head": head}).eval()

    def _encode(self, sides: Sequence[tuple[_Side, _Side]]) -> tuple[Any, Tensor]:
        """The encoder's input, and for each side which pieces are its action's."""
        texts = ([pair[at][0] for pair in sides] for at in (0, 1))
        batch = self._parts[0](
            *texts,
            padding=True,
            truncation=True,
            max_length=256,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        pieces = batch.pop("offset_mapping")[:, None]
        owner = torch.tensor(
            [[-1 if s is None else s for s in batch.sequence_ids(row)] for row in range(len(sides))]
        )
        spans = torch.tensor([[side[1:] for side in pair] for pair in sides])[:, :, None]
        inside = (pieces[..., 0] < spans[..., 1]) & (pieces[..., 1] > spans[..., 0])
        return batch, inside & (owner[:, None] == torch.arange(2)[:, None])

    def _odds(self, sides: Sequence[tuple[_Side, _Side]], device: torch.device) -> Tensor:
        network, (batch, actions) = self._parts[1], self._encode(sides)
        fast = torch.cuda.is_bf16_supported() if device.type == "cuda" else has_fast_bfloat16()
        with torch.autocast(device.type, torch.bfloat16, enabled=fast):
            states = network["encoder"](**batch.to(device)).last_hidden_state.float()
        one, other = (nn.functional.normalize(actions.to(states), p=1, dim=2) @ states).unbind(1)
        return network["head"](torch.cat([states[:, 0], one * other, (one - other).abs()], dim=1))[
            :, 0
        ]

    def fit(self, examples: Sequence[Example], features: Features, seed: int) -> None:
        device, random = examples[0].table.device, np.random.default_rng(seed)
        sides = [pair for e in examples for pair in _sides(e.table, e.pairs[e.labels >= 0])]
        labels = np.concatenate([e.labels[e.labels >= 0] for e in examples])
        chances = np.where(
            labels, self.positives / labels.sum(), (1 - self.positives) / (1 - labels).sum()
        )
        drawn = random.choice(len(sides), self.steps * self.batch_size, p=chances / chances.sum())
        drawn = drawn[np.argsort([len(sides[at][0][0]) + len(sides[at][1][0]) for at in drawn])]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            network = self._parts[1].to(device).train()
            rates = [self.learn_rate, 1e-3]
            optimizer = torch.optim.AdamW(
                [{"params": part.parameters()} for part in network.values()], fused=True
            )
            schedule = torch.optim.lr_scheduler.OneCycleLR(
                optimizer, rates, self.steps, pct_start=0.1
            )
            for batch in random.permutation(drawn.reshape(self.steps, -1)):
                odds = self._odds([sides[at][:: random.choice([1, -1])] for at in batch], device)
                optimizer.zero_grad()
                nn.functional.binary_cross_entropy_with_logits(
                    odds, torch.tensor(labels[batch]).to(odds)
                ).backward()
                optimizer.step()
                schedule.step()
        network.eval().zero_grad()

    def __call__(self, table: MentionTable, pairs: np.ndarray, features: Features) -> ScoredPairs:
        self._parts[1].to(table.device)

        @torch.no_grad()
        def score(pairs: np.ndarray) -> np.ndarray:
            sides, chances = _sides(table, pairs), np.zeros(len(pairs), np.float32)
            order = np.argsort([len(one[0]) + len(other[0]) for one, other in sides], kind="stable")
            for start in range(0, len(order), 32):
                batch = order[start : start + 32]
                chances[batch] = (
                    self._odds([sides[at] for at in batch], table.device).sigmoid().cpu().numpy()
                )
            return chances

        return ScoredPairs(table, pairs, score(pairs), score)

    @torch.no_grad()
    def attention(
        self, table: MentionTable, pair: np.ndarray
    ) -> tuple[list[str], list[str], np.ndarray]:
        """Each side's pieces, and the attention from the first's to the second's in the head
        that most links the two actions."""
        encoder: Any = self._parts[1]["encoder"].to(table.device)
        batch, actions = self._encode(_sides(table, pair))
        usual = encoder.config._attn_implementation
        encoder.set_attn_implementation("eager")
        heads = (
            torch.cat(encoder(**batch.to(table.device), output_attentions=True).attentions)
            .flatten(0, 1)
            .cpu()
        )
        encoder.set_attn_implementation(usual)
        best = heads[heads[:, actions[0, 0]][:, :, actions[0, 1]].sum(dim=(1, 2)).argmax()]
        ones, others = (
            [at for at, s in enumerate(batch.sequence_ids()) if s == side] for side in (0, 1)
        )
        pieces = batch.tokens()
        return (
            [pieces[at] for at in ones],
            [pieces[at] for at in others],
            best[ones][:, others].numpy(),
        )

    def importance(self, names: Sequence[str]) -> dict[str, float]:
        return {}

    def to_files(self) -> dict[str, bytes]:
        trained = {
            k: v.detach().cpu() for k, v in self._parts[1].named_parameters() if v.requires_grad
        }
        return {_FILE: safetensors.torch.save(trained)}

    def from_files(self, files: Mapping[str, bytes]) -> None:
        self._parts[1].load_state_dict(safetensors.torch.load(files[_FILE]), strict=False)
