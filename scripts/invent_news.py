"""Has GPT-2 invent news, as text for `cdcr distil`. The labelled corpora cover too few subjects.

    python scripts/invent_news.py OUTPUT COUNT CORPUS...

A quarter of the texts start with the first words of a line of these corpora.
"""

import random
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed

from spacy_cdcr.devices import choose_device, fast_dtype
from spacy_cdcr.formats.inputs import read_records
from spacy_cdcr.formats.jsonl import write_jsonl
from spacy_cdcr.formats.records import Record
from spacy_cdcr.pipeline.hub import encoder_folder

CITIES = (
    "ATLANTA BAGHDAD BEIJING BERLIN BOSTON BRUSSELS CAIRO CHICAGO DALLAS DENVER DETROIT GENEVA "
    "HOUSTON ISTANBUL JERUSALEM KABUL LAGOS LONDON MADRID MANILA MIAMI MOSCOW MUMBAI NAIROBI PARIS "
    "PHOENIX ROME SEATTLE SEOUL SYDNEY TOKYO TORONTO WASHINGTON"
)
OPENINGS = (
    "{} (AP) —",
    "{} (Reuters) -",
    "{} --",
    "Image copyright Getty Images Image caption",
    "Story highlights",
    "Breaking News:",
    "",
)
PIECES = 80


def main(output: Path, count: int, corpora: list[Path]) -> None:
    set_seed(0)
    lines = [line.split() for record in read_records(corpora) for line in record.text.splitlines()]
    starts = [" ".join(words[:10])[:80] for words in lines if len(words) > 12]
    device, folder = choose_device("auto"), encoder_folder("openai-community/gpt2")
    tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(folder).to(device, fast_dtype(device))
    texts: list[str] = []
    while size := min(count - len(texts), 2048 if device.type == "cuda" else 256):
        openings = [
            random.choice(OPENINGS).format(random.choice(CITIES.split())) for _ in range(size)
        ]
        openings[: size // 4] = random.choices(starts or openings, k=size // 4)
        prompts = [tokenizer.eos_token + opening for opening in openings]
        with torch.no_grad():
            pieces = model.generate(
                **tokenizer(prompts, padding=True, return_tensors="pt").to(device),
                do_sample=True,
                top_k=150,
                temperature=0.95,
                max_new_tokens=PIECES,
                pad_token_id=tokenizer.eos_token_id,
            )
        texts += tokenizer.batch_decode(pieces.tolist(), skip_special_tokens=True)
    write_jsonl(output, (Record(text, str(at)) for at, text in enumerate(texts) if text.strip()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), list(map(Path, sys.argv[3:])))
