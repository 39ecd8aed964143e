"""Teaching an encoder what larger ones know. No coreference label is used, so its vectors of the
training mentions are no better than those of a user's."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import safetensors.torch
import spacy
import torch
from thinc.api import fix_random_seed
from torch import Tensor, nn
from tqdm import tqdm

from ..formats.records import Record
from ..pipeline.adapters import READOUTS, read_out
from ..pipeline.encoder import Encoder, WordBatch
from ..pipeline.pieces import Pieces
from ..pipeline.sentences import split_sentences
from ..pipeline.tagger import SpanTagger
from .lessons import Lessons, Words, action_chances, prepare_lessons

# A word that is no action counts this much for the `middle` readout.
_OTHER_WORDS = 0.05


class _Student(nn.Module):
    def __init__(self, encoder: Encoder, width: int) -> None:
        super().__init__()
        transformer: Any = encoder.transformer
        # This tagger only shapes the encoder. `spacy train` makes the one that ships.
        self.encoder, self.tagger = encoder, SpanTagger(encoder, 128, 1, 0.0)
        inputs = 2 * transformer.config.hidden_size
        self.readouts = nn.ModuleDict({name: nn.Linear(inputs, width) for name in READOUTS})
        self.to(transformer.device)

    def read_out(self, batch: WordBatch, name: str) -> Tensor:
        weights = dict(self.readouts.named_parameters("readouts"))
        return read_out(batch.vectors[:, :, -2:][batch.is_word], name, weights)

    def loss(self, lessons: Lessons, sentences: list[Pieces], lemmas: list[Pieces]) -> Tensor:
        batch, alone = self.encoder.embed(sentences), self.encoder.embed(lemmas)
        at = lessons.words.numbers(batch.sentences).to(batch.vectors.device)
        tags, last, middle = (x[at].float() for x in (lessons.tags, lessons.last, lessons.middle))
        own, weights = self.read_out(batch, "last"), action_chances(tags) + _OTHER_WORDS
        owner = batch.is_word.nonzero()[:, 0]
        sums = (x.new_zeros(len(sentences), x.shape[1]).index_add(0, owner, x) for x in (own, last))
        means = lessons.lemma_means[lessons.lemmas.numbers(alone.sentences)]
        return (
            nn.functional.cross_entropy(self.tagger(batch), tags) / 2
            + (own - last).square().mean() / last.square().mean()
            + _distances(*sums).mean()
            + 4 * (_distances(self.read_out(batch, "middle"), middle) @ weights) / weights.sum()
            + _distances(self.read_out(alone, "lemma"), means).mean() / 4
        )

    def to_bytes(self) -> bytes:
        kept = nn.ModuleDict({"adapters": self.encoder.adapters, "readouts": self.readouts})
        return safetensors.torch.save({k: v.half().cpu() for k, v in kept.state_dict().items()})


def _distances(one: Tensor, other: Tensor) -> Tensor:
    return 1 - nn.functional.cosine_similarity(one, other)


def distil(config: Mapping[str, Any], records: Sequence[Record], device: torch.device) -> bytes:
    """The student's adapters and readouts, for an encoder's `distilled` setting."""
    settings, teachers = config["training"], config["teachers"]
    fix_random_seed(settings["seed"])

    def encoder(section: Mapping[str, Any]) -> Encoder:
        built = Encoder(**section)
        built.device = device
        return built

    nlp: Any = spacy.load(teachers["tagger"])
    tagger = nlp.get_pipe("cdcr_spans").head.to(device)
    tagger.encoder.transformer.to(device)
    found = (s for record in records for s in split_sentences(nlp.make_doc(record.text)))
    sentences = list({tuple(sentence.words): sentence for sentence in found}.values())
    random.shuffle(sentences)
    middle = [encoder(section) for section in teachers["middle"].values()]
    last, width = encoder(teachers["last"]), settings["width"]
    lessons = prepare_lessons(Words(sentences), nlp.lang, tagger, last, middle, width)
    return _fit(_Student(encoder(config["student"]), width), lessons, settings)


def _fit(student: _Student, lessons: Lessons, settings: Mapping[str, Any]) -> bytes:
    plan = student.encoder.plan
    batches = list(plan(lessons.words.sentences, settings["batch_pieces"]))
    lemmas = [item for batch in plan(lessons.lemmas.sentences, 1) for item in batch]
    order = [b for _ in range(settings["epochs"]) for b in random.sample(batches, len(batches))]
    student.tagger(student.encoder.embed(order[0]))  # Sizes its first layer.
    optimizer = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, settings["rate"], len(order), pct_start=0.07, cycle_momentum=False
    )
    for batch in tqdm(order, "Distilling", disable=None):
        optimizer.zero_grad()
        student.loss(lessons, batch, random.choices(lemmas, k=len(batch))).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return student.to_bytes()
