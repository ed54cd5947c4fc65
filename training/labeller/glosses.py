"""Meaning vectors of FrameNet's definitions and WordNet's verb glosses, in one space."""

import html
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl

from framekg.lexicon.annotations import NS

ENCODER = "sentence-transformers/all-mpnet-base-v2"


def encode(texts):
    """(texts, 768), each of unit length."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER, dtype=torch.bfloat16).eval()
    pieces = tokenizer(texts, truncation=True, max_length=64)["input_ids"]
    vectors = torch.zeros(len(texts), model.config.hidden_size)
    order = np.argsort([*map(len, pieces)], kind="stable")
    with torch.inference_mode():
        for rows in np.array_split(order, len(order) // 128 + 1):
            batch = tokenizer.pad({"input_ids": [pieces[row] for row in rows]}, return_tensors="pt")
            states = model(**batch).last_hidden_state.float()
            vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1)
    return torch.nn.functional.normalize(vectors, dim=1).numpy()


def verb_synsets(nltk_data):
    """Each verb synset's name, lemmas, definition and example sentences."""
    for line in (nltk_data / "corpora/wordnet/data.verb").read_text().splitlines():
        if not line.startswith(" "):
            cells, gloss = line.split(" | ", 1)
            offset, _, _, size, *rest = cells.split()
            lemmas = [word.replace("_", " ").lower() for word in rest[: 2 * int(size, 16) : 2]]
            definition = gloss.partition('"')[0].strip("; ")
            yield f"{offset}-v", lemmas, definition, re.findall('"([^"]+)"', gloss)


def _texts(nltk_data):
    for synset, lemmas, definition, _ in verb_synsets(nltk_data):
        yield "synset", synset, f"{', '.join(lemmas[:3])}: {definition}"
    for file in sorted(Path(nltk_data, "corpora/framenet_v17/frame").glob("*.xml")):
        frame = ElementTree.parse(file).getroot()
        name = frame.get("name")
        prose = html.unescape(frame.findtext("definition", "", NS)).partition("<ex>")[0]
        prose = " ".join(re.sub("<[^>]*>", "", prose).split())
        yield "frame", name, f"{name}: {prose}".replace("_", " ")
        yield "name", name, name.replace("_", " ").lower()
        for unit in frame.findall("lexUnit", NS):
            if unit.get("POS") in ("V", "N", "A"):
                meaning = re.sub(r"^\W*(COD|FN)\W*", "", unit.findtext("definition", "", NS))
                yield "unit", unit.get("ID"), f"{unit.get('name').rpartition('.')[0]}: {meaning}"


def table(nltk_data, work):
    """kind (synset, frame, name or unit), name and vector; kept in `work`."""
    if not (path := work / "glosses.parquet").exists():
        kinds, names, texts = zip(*_texts(nltk_data), strict=True)
        pl.DataFrame({"kind": kinds, "name": names, "vector": encode(texts)}).write_parquet(path)
    return pl.read_parquet(path)
