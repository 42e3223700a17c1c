"""How each part of a pack would be made. One whose fingerprint is unchanged is not made again."""

import hashlib
import json
from pathlib import Path
from typing import Any

from udpipe_swap.errors import InputError
from udpipe_swap.packs.migration import former_fingerprint
from udpipe_swap.packs.pack import MANIFEST, Pack, sha256_of
from udpipe_swap.training.job import Job
from udpipe_swap.training.stages import STAGES

SILVER = "silver"
Record = dict[str, Any]


def fingerprint(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def is_made_as(record: Record, found: str | None) -> bool:
    return found in (record["fingerprint"], former_fingerprint(record))


def _checksum(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _pack_record(folder: Path) -> dict[str, str]:
    treebank = Pack.open(folder).manifest.get("treebank", "")
    return {"treebank": treebank, "sha256": _checksum(folder / MANIFEST)}


def records_of(job: Job) -> dict[str, Record]:
    gold = {"treebanks": [path.name for path in job.data.files], "sha256": job.data.digest()}
    silver: Record = {}
    texts = {path.name: _checksum(path) for path in job.unlabelled}
    if job.teacher:
        silver = {"teacher": _pack_record(job.teacher), "model-labelled text": texts}
    records = {SILVER: {"data": gold | silver, "max_words": job.recipe.distillation.max_words}}
    if job.recipe.losses.hints:
        records[SILVER]["settings"] = {"keeps": "hints"}
    for name, stage in STAGES.items():
        data = gold | (silver if stage.learns_from_teacher(job) else {})
        starts_anew = name.startswith("stanza") or (
            name == "lemmatizer" and job.data.is_multilingual
        )
        if job.init and not starts_anew:
            data["init"] = _pack_record(job.init)
        if name.endswith("parser") and job.vectors:
            data["vectors"] = {job.vectors.name: _checksum(job.vectors)}
        records[name] = {"settings": stage.settings_of(job), "data": data, "language": job.language}
        if stage.reads_words:
            records[name] |= {"lexicon": [s["name"] for s in job.lexicon_sources()], "text": texts}
    # So it outlives the parser's further training.
    records["xlmr-tokenizer"]["reads"] = "the fixed layers"
    return {name: own | {"fingerprint": fingerprint(own)} for name, own in records.items()}
