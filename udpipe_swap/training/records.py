"""How each part of a pack would be made. One whose fingerprint is unchanged is not made again."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from udpipe_swap.errors import InputError
from udpipe_swap.model.renamed import RENAMED
from udpipe_swap.packs.pack import MANIFEST, Pack, sha256_of
from udpipe_swap.training.job import Job
from udpipe_swap.training.runner import SILVER
from udpipe_swap.training.settings import Storage
from udpipe_swap.training.stages import STAGES

# A run that the first release began must find its own fingerprints, which knew none of these.
_LATER_DEFAULTS = {
    "augmented_share": 0,
    "frozen": False,
    "minutes": 0,
    "treebank_words": 0,
    "tokenizer_words": 0,
    "storage": asdict(Storage()),
}
_FIRST_NAMES = {new: old for old, new in RENAMED.items()}


def _as_first_released(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    return {
        _FIRST_NAMES.get(name, name): _as_first_released(value)
        for name, value in settings.items()
        if (name, value) not in _LATER_DEFAULTS.items()
    }


def _checksum(path: Path) -> str:
    try:
        return sha256_of(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _pack_record(folder: Path) -> dict[str, str]:
    treebank = Pack.open(folder).manifest.get("treebank", "")
    return {"treebank": treebank, "sha256": _checksum(folder / MANIFEST)}


def records_of(job: Job) -> dict[str, dict[str, Any]]:
    gold = {"treebanks": [path.name for path in job.data.files], "sha256": job.data.digest()}
    silver: dict[str, Any] = {}
    if job.teacher:
        texts = {path.name: _checksum(path) for path in job.unlabelled}
        silver = {"teacher": _pack_record(job.teacher), "model-labelled text": texts}
    records = {SILVER: {"data": gold | silver, "max_words": job.recipe.distillation.max_words}}
    for name, stage in STAGES.items():
        data = gold | (silver if stage.learns_from_teacher(job) else {})
        if job.init and not name.startswith("stanza"):
            data["init"] = _pack_record(job.init)
        if name.endswith("parser") and job.vectors:
            data["vectors"] = {job.vectors.name: _checksum(job.vectors)}
        records[name] = {"settings": stage.settings_of(job), "data": data}
    for record in records.values():
        settings = (
            {"settings": _as_first_released(record["settings"])} if "settings" in record else {}
        )
        record["fingerprint"] = hashlib.sha256(json.dumps(record | settings).encode()).hexdigest()
    # It outlives the parser's further training, which that of format 1 does not.
    records["xlmr-tokenizer"]["reads"] = "the fixed layers"
    return records
