"""The names of earlier releases. Each still imports, with a `DeprecationWarning`.

To move or rename a released name, add a row to the table here.
"""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MOVED_MODULES = {
    "fairverse.augmentation": "fairverse.fairness.augmentation",
    "fairverse.batching": "fairverse.serving.batching",
    "fairverse.bundle": "fairverse.storage.bundle",
    "fairverse.caller": "fairverse.serving.caller",
    "fairverse.cli": "fairverse_cli",
    "fairverse.cli.audit": "fairverse_cli.audit",
    "fairverse.cli.augment": "fairverse_cli.augment",
    "fairverse.cli.build": "fairverse_cli.build",
    "fairverse.cli.options": "fairverse_cli.options",
    "fairverse.cli.rollout": "fairverse_cli.rollout",
    "fairverse.cli.serve": "fairverse_cli.serve",
    "fairverse.cli.verses": "fairverse_cli.verses",
    "fairverse.cluster": "fairverse.serving.cluster",
    "fairverse.constraints": "fairverse.verse.constraints",
    "fairverse.deadline": "fairverse.serving.deadline",
    "fairverse.files": "fairverse.storage.files",
    "fairverse.groups": "fairverse.fairness.groups",
    "fairverse.host": "fairverse.serving.host",
    "fairverse.lifetime": "fairverse.serving.lifecycle",
    "fairverse.limits": "fairverse.serving.limits",
    "fairverse.logs": "fairverse.serving.logs",
    "fairverse.mentions": "fairverse.fairness.mentions",
    "fairverse.progress": "fairverse.storage.progress",
    "fairverse.prosody": "fairverse.verse.prosody",
    "fairverse.prosody.dictionary": "fairverse.verse.prosody.dictionary",
    "fairverse.prosody.guess": "fairverse.verse.prosody.guess",
    "fairverse.prosody.lexicon": "fairverse.verse.prosody.lexicon",
    "fairverse.prosody.rhyme": "fairverse.verse.prosody.rhyme",
    "fairverse.prosody.scansion": "fairverse.verse.prosody.scansion",
    "fairverse.rewrite": "fairverse.verse.rewrite",
    "fairverse.rpc": "fairverse.serving.rpc",
    "fairverse.rpc.calls": "fairverse.serving.rpc.calls",
    "fairverse.rpc.channel": "fairverse.serving.rpc.channel",
    "fairverse.rpc.model_server": "fairverse.serving.rpc.model_server",
    "fairverse.rpc.server": "fairverse.serving.rpc.server",
    "fairverse.rpc.tls": "fairverse.serving.rpc.tls",
    "fairverse.rpc.wire": "fairverse.serving.rpc.wire",
    "fairverse.sentiment": "fairverse.verse.sentiment",
    "fairverse.settings": "fairverse.serving.settings",
    "fairverse.slurs": "fairverse.fairness.slurs",
    "fairverse.supervisor": "fairverse.serving.supervisor",
    "fairverse.tables": "fairverse.storage.tables",
    "fairverse.text": "fairverse.verse.text",
    "fairverse.tone": "fairverse.fairness.tone",
    "fairverse_gateway.convoys": "fairverse_gateway.request_batching",
    "fairverse_gateway.flights": "fairverse_gateway.single_flight",
    "fairverse_gateway.gate": "fairverse_gateway.admission",
    "fairverse_gateway.split": "fairverse_gateway.traffic_split",
    "fairverse_models.adapters": "fairverse_models.lora",
    "fairverse_models.blinding": "fairverse_models.identity_masking",
    "fairverse_pipeline.augment.delimited": "fairverse_pipeline.datafiles.delimited",
    "fairverse_pipeline.own_poet": "fairverse_pipeline.extend.add_poet",
    "fairverse_pipeline.own_style": "fairverse_pipeline.extend.add_style",
    "fairverse_pipeline.rewriting": "fairverse_pipeline.build.rewriting",
    "fairverse_retrieval.cues": "fairverse_retrieval.towers.features",
    "fairverse_retrieval.encoding": "fairverse_retrieval.towers.encoding",
    "fairverse_retrieval.filters": "fairverse_retrieval.search.filters",
    "fairverse_retrieval.generator": "fairverse_generator.legacy",
    "fairverse_retrieval.generator.model": "fairverse_generator.legacy.model",
    "fairverse_retrieval.generator.phrasing": "fairverse_generator.legacy.phrasing",
    "fairverse_retrieval.generator.sample": "fairverse_generator.legacy.sample",
    "fairverse_retrieval.generator.sieve": "fairverse_generator.duplicates",
    "fairverse_retrieval.generator.steering": "fairverse_generator.legacy.steering",
    "fairverse_retrieval.generator.train": "fairverse_generator.legacy.train",
    "fairverse_retrieval.generator.usage": "fairverse_generator.legacy.usage",
    "fairverse_retrieval.generator.wholeness": "fairverse_generator.fragments",
    "fairverse_retrieval.generator.write": "fairverse_generator.legacy.write",
    "fairverse_retrieval.index": "fairverse_retrieval.search.faiss_index",
    "fairverse_retrieval.paper": "fairverse_retrieval.towers",
    "fairverse_retrieval.paper.model": "fairverse_retrieval.towers.paper_model",
    "fairverse_retrieval.paper.towers": "fairverse_retrieval.towers.paper",
    "fairverse_retrieval.paper.train": "fairverse_retrieval.training.paper",
    "fairverse_retrieval.runs": "fairverse_retrieval.training.hard_negatives",
    "fairverse_retrieval.tensor_index": "fairverse_retrieval.search.tensor_index",
    "fairverse_retrieval.towers": "fairverse_retrieval.towers.model",
    "fairverse_retrieval.train": "fairverse_retrieval.training.towers",
    "fairverse_sentiment.distil": "fairverse_sentiment.training.distillation",
    "fairverse_sentiment.labelled": "fairverse_sentiment.training.dataset",
    "fairverse_sentiment.train": "fairverse_sentiment.training.classifier",
    "fairverse_styletransfer.counterparts": "fairverse_styletransfer.lexicon.counterparts",
    "fairverse_styletransfer.diction": "fairverse_styletransfer.diction.rules",
    "fairverse_styletransfer.drafts": "fairverse_styletransfer.drg.generate",
    "fairverse_styletransfer.forms": "fairverse_styletransfer.lexicon.parts_of_speech",
    "fairverse_styletransfer.hints": "fairverse_styletransfer.drg.hints",
    "fairverse_styletransfer.inflect": "fairverse_styletransfer.drg.training.lexicon",
    "fairverse_styletransfer.joint": "fairverse_styletransfer.stms",
    "fairverse_styletransfer.joint.decoder": "fairverse_styletransfer.stms.decoder",
    "fairverse_styletransfer.joint.feedback": "fairverse_styletransfer.stms.training.feedback",
    "fairverse_styletransfer.joint.graft": "fairverse_styletransfer.stms.edits",
    "fairverse_styletransfer.joint.hints": "fairverse_styletransfer.stms.hints",
    "fairverse_styletransfer.joint.rectifier": "fairverse_styletransfer.stms.training.bias_rectifier",
    "fairverse_styletransfer.joint.train": "fairverse_styletransfer.stms.training.decoder",
    "fairverse_styletransfer.joint.wash": "fairverse_styletransfer.stms.masking",
    "fairverse_styletransfer.kinship": "fairverse_styletransfer.lexicon.similarity",
    "fairverse_styletransfer.likeness": "fairverse_styletransfer.drg.scoring",
    "fairverse_styletransfer.markers": "fairverse_styletransfer.drg.delete",
    "fairverse_styletransfer.memory": "fairverse_styletransfer.drg.retrieve",
    "fairverse_styletransfer.negation": "fairverse_styletransfer.drg.negation",
    "fairverse_styletransfer.paper": "fairverse_styletransfer.drg",
    "fairverse_styletransfer.paper.model": "fairverse_styletransfer.drg.lstm",
    "fairverse_styletransfer.paper.rewriter": "fairverse_styletransfer.drg.lstm_rewriter",
    "fairverse_styletransfer.paper.train": "fairverse_styletransfer.drg.training.lstm",
    "fairverse_styletransfer.prompt": "fairverse_styletransfer.drg.prompt",
    "fairverse_styletransfer.rewriter": "fairverse_styletransfer.drg.rewriter",
    "fairverse_styletransfer.roles": "fairverse_styletransfer.lexicon.substitutability",
    "fairverse_styletransfer.train": "fairverse_styletransfer.drg.training.generator",
}
"""Each module of a release that has moved, and where it is now."""

RENAMED = {
    "fairverse_gateway.convoys.Convoys": "RequestBatcher",
    "fairverse_gateway.flights.Flights": "SingleFlight",
    "fairverse_gateway.gate.Gate": "Admission",
    "fairverse_gateway.split.Split": "TrafficSplit",
    "fairverse_models.blinding.blind": "mask_identity",
    "fairverse_pipeline.audit.findings.Threshold": "fairverse_pipeline.audit.thresholds.Threshold",
    "fairverse_pipeline.build.head_data.twin": "counterfactual",
    "fairverse_retrieval.cues.candidate_cues": "candidate_features",
    "fairverse_retrieval.cues.query_cues": "query_features",
    "fairverse_retrieval.generator.sieve.Sieve": "DuplicateFilter",
    "fairverse_retrieval.runs.Run": "Passage",
    "fairverse_retrieval.runs.runs_of": "passages_of",
    "fairverse_retrieval.train.next_verse_loss": "fairverse_retrieval.training.loss.next_verse_loss",
    "fairverse_styletransfer.drafts.Drafts": "CandidateGenerator",
    "fairverse_styletransfer.forms.Forms": "PartsOfSpeech",
    "fairverse_styletransfer.joint.decoder.JointDecoder": "StmsDecoder",
    "fairverse_styletransfer.joint.graft.graft": "align_edits",
    "fairverse_styletransfer.joint.hints.JointHints": "StmsHints",
    "fairverse_styletransfer.joint.hints.Likeness": "PhraseScore",
    "fairverse_styletransfer.joint.wash.Washer": "StyleMasker",
    "fairverse_styletransfer.kinship.Kinship": "WordSimilarity",
    "fairverse_styletransfer.likeness.Likeness": "PhraseScorer",
    "fairverse_styletransfer.markers.LIGHT": "FUNCTION_WORDS",
    "fairverse_styletransfer.memory.Memory": "MarkerIndex",
    "fairverse_styletransfer.rewriter.fit": "target_score",
    "fairverse_styletransfer.rewriter.moved": "moved_towards",
    "fairverse_styletransfer.roles.ROLES": "VECTORS_FILE",
    "fairverse_styletransfer.roles.Roles": "Substitutability",
}
"""A function or class, and its new name: in its module's new place, or in full."""

_OLD_MODULES = {*MOVED_MODULES, *(name.rpartition(".")[0] for name in RENAMED)}


def _current(module: str, name: str) -> tuple[str, str]:
    place, _, new_name = RENAMED.get(f"{module}.{name}", name).rpartition(".")
    return place or MOVED_MODULES.get(module, module), new_name


class _OldModule(Loader):
    """Gives a module the names that it used to have. `real` loads it, if it is still there."""

    def __init__(self, real: Loader | None) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__

        def old_name(name: str) -> Any:
            if name == "__all__":
                own = dir(import_module(MOVED_MODULES.get(old, old)))
                renamed = (n.rpartition(".") for n in RENAMED)
                return [n for n in own if n[0] != "_"] + [n for m, _, n in renamed if m == old]
            if f"{old}.{name}" in MOVED_MODULES:
                return import_module(f"{old}.{name}")
            place, new_name = _current(old, name)
            has_moved = name[0] != "_" and (place, new_name) != (old, name)
            if not (has_moved and hasattr(import_module(place), new_name)):
                raise AttributeError(f"module {old!r} has no attribute {name!r}")
            warnings.warn(f"{old}.{name} is now {place}.{new_name}", DeprecationWarning, 2)
            return getattr(import_module(place), new_name)

        if self._real:
            self._real.exec_module(module)
        vars(module)["__getattr__"] = old_name


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        # A checkout that was updated in place keeps a moved package's folder, for its bytecode.
        if spec is None or spec.loader is None:
            is_package = any(other.startswith(f"{name}.") for other in MOVED_MODULES)
            return ModuleSpec(name, _OldModule(None), is_package=is_package)
        spec.loader = _OldModule(spec.loader)
        return spec


sys.meta_path.insert(0, _Finder())
