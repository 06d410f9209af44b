"""What the judgments become: a verdict, and a gold set."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.evaluation.learning import source_by_name
from workbench.evaluation.pooling import JudgedDocument, goodness
from workbench.goldset.model import GoldDocument
from workbench.goldset.store import FORMAT, publish_gold, write_documents
from workbench.judging.pools import Pool, begun_pools
from workbench.judging.store import PooledMethod, Store
from workbench.methods.base import THIS_SET, LearnedFrom
from workbench.methods.registry import BUILT_IN
from workbench.render.judged import JudgedReport
from workbench.runs.models import hash_at
from workbench.runs.store import hashed
from workbench.store.slots import MANIFEST, Slot, hash_json
from workbench.version import VERSION

# The key in a gold set's manifest that ties it to its judgments. An export does not carry it.
_MADE_FROM = "judgments"


def make_verdict(store: Store, closed: Sequence[PooledMethod]) -> JudgedReport:
    """`closed` are the methods whose stored lists this process has not checked."""
    language, settings, pools = store.language, store.settings(), begun_pools(store)
    complete = [pool for pool in pools if pool.counts]
    reopened = sum(bool(pool.finished) and not (pool.is_left_out or pool.counts) for pool in pools)
    judged = tuple(document for document in map(_judged, complete) if document.is_comparable)
    ended = {pool.number for pool in pools if any(work.ending for work in pool.works.values())}
    counts = {
        "Documents that were skipped": len(ended) - sum(bool(pool.finished) for pool in pools),
        "Judged documents that need a few more marks, or --drop, to count again": reopened,
        "Documents left out, as all of a method's phrases are skipped": len(complete) - len(judged),
    }
    notices = [
        *(f"{text}: {count:,}." for text, count in counts.items() if count),
        *(text for method in settings.methods for text in _on_method(store, method, complete)),
        *(
            f"{method.name} is scored on the phrases that it gave when it last ran. If it has "
            f"changed since, run it again: -m {method.specification}"
            for method in closed
            if str(method.specification).partition(":")[0] not in BUILT_IN
        ),
        *settings.notices,
    ]
    fields = {
        "lang": language.code,
        "judgments": hashed(store.name, hash_json([[one.id, one.marks] for one in judged])),
        "documents": len(judged),
        "methods": ",".join(
            hashed(method.name, hash_json([document.lists[method.name] for document in judged]))
            for method in settings.methods
        ),
        "stemmer": language.matcher().version,
        "test": "t",
        "top": settings.top,
        "seed": settings.seed,
        "version": VERSION,
    }
    return JudgedReport(
        store.name,
        language.code,
        settings.top,
        tuple(method.name for method in settings.methods),
        judged,
        store.size() - len(ended | store.left_out()) + reopened,
        "|".join(f"{field}:{value}" for field, value in fields.items()),
        tuple(notices),
        {m.name: _learned_from(store, m, complete) for m in settings.methods},
    )


def _learned_from(store: Store, pooled: PooledMethod, counted: Sequence[Pool]) -> LearnedFrom:
    if store.trained(pooled) or any(pool.lists[pooled.name].seen_by_shipped for pool in counted):
        return THIS_SET
    texts = [pool.document.text for pool in counted]
    return source_by_name(pooled.specification or "", texts, pooled.learned_from)


def _judged(pool: Pool) -> JudgedDocument:
    """The document without judges who marked only some methods' phrases, which would tilt it."""
    return JudgedDocument(
        pool.document.id,
        pool.keys,
        [work.marks for work in pool.finished if pool.is_complete(work)],
        {name: found.cpu_seconds for name, found in pool.lists.items()},
        frozenset(name for name, found in pool.lists.items() if found.error),
    )


def _on_method(store: Store, pooled: PooledMethod, counted: Sequence[Pool]) -> Iterator[str]:
    name, model, lists = pooled.name, pooled.model, [pool.lists[pooled.name] for pool in counted]
    unfit = {"lacks": store.lacked(pooled), "was trained on": store.trained(pooled)}
    for how in filter(unfit.get, unfit):
        yield (
            f"{name} {how} {len(unfit[how]):,} of the sample's documents, which count for no "
            f"method. To count them, give --drop {name}"
        )
    if Path(model.origin, MANIFEST).is_file() and hash_at(Path(model.origin)) != model.hash:
        yield (
            f"{name} keeps the model that it joined with. To compare the one that was trained "
            "since, train it with a new --name, and give that as model=."
        )
    if seen := sum(found.seen_by_shipped for found in lists):
        yield f"{name}'s shipped model learned from {seen:,} of these texts, which helps it."
    elif not unfit["was trained on"] and _learned_from(store, pooled, counted) == THIS_SET:
        yield f"{name}'s shipped model learned from other texts of this benchmark, which helps it."
    if errors := [found.error for found in lists if found.error]:
        yield (
            f"{name} failed on {len(errors):,} of the documents. Each scores 0, and is tried "
            f"again when you go on. The first error: {errors[0]}"
        )
    if pooled.is_late:
        yield f"{name} joined later, so a judge could tell its phrases on earlier texts."
    yield from pooled.caveats


def keep_gold_current(store: Store) -> None:
    """Make the gold set anew if it is behind the judgments, or damaged."""
    slot = store.workspace.gold_slot(store.language.code, store.name)
    try:
        with store.transaction(writes=os.access(store.path, os.W_OK)):  # so processes take turns
            settings, manifest = store.settings(), slot.manifest()
            pools = [pool for pool in begun_pools(store) if pool.finished]
            state = [[[step.number for step in pool.steps], pool.spellings] for pool in pools]
            names = [method.name for method in settings.methods]
            origin = {"id": settings.id, "state": hash_json([names, state])}
            stored = manifest.get("details", {}).get(_MADE_FROM, {})
            if manifest and stored.get("id") != settings.id:
                notice(f"The {slot.label} is not made from its judgments, and is left as it is.")
            elif manifest and not pools:  # all has been undone
                shutil.rmtree(slot.folder, ignore_errors=True)
            elif pools:
                with suppress(WorkbenchError):
                    if origin == stored and slot.open(FORMAT):
                        return
                _publish(store, slot, pools, origin)
    except WorkbenchError as error:
        notice(f"The judgments are safe, but their gold set is out of date. {error}")


def _publish(store: Store, slot: Slot, pools: Sequence[Pool], origin: dict[str, str]) -> None:
    settings, documents = store.settings(), [_gold(pool, store.language.code) for pool in pools]
    pooled = [method.name for method in settings.methods if _is_judged(method.name, pools)]
    # The phrases of one that was dropped, or is not yet judged throughout, are in the pool too.
    numbers, known = {pool.number for pool in pools}, settings.known
    others = ", ".join(n for n in known if n not in pooled and store.listed(known[n]) & numbers)
    sources = filter(None, (", ".join(pooled), others and f"perhaps some of {others}"))
    provenance = {
        "pool": {"methods": pooled, "top": settings.top},
        "judges": len({judge for pool in pools for judge in pool.works}),
        "date": datetime.now(UTC).date().isoformat(),
    }
    notices = [
        f"Only the top {settings.top} phrases of {', and '.join(sources) or 'other methods'} were "
        "judged, with those that a judge added. Recall is within that pool, and figures beyond "
        f"the top {settings.top} are too low.",
        *settings.notices,
    ]
    if empty := sum(not document.keyphrases for document in documents):
        notices += [f"Documents without a good phrase, which only the verdict counts: {empty:,}."]
    with slot.build(force=True) as draft:
        figures = write_documents(draft, documents, store.language.matcher())
        publish_gold(draft, figures | {_MADE_FROM: origin}, provenance, notices)


def _is_judged(name: str, pools: Sequence[Pool]) -> bool:
    return all(
        name in pool.keys
        and not pool.lists[name].trained_on
        and set(pool.keys[name]) <= {key for work in pool.finished for key in work.marks}
        for pool in pools
    )


def _gold(pool: Pool, lang: str) -> GoldDocument:
    """A phrase is gold if at least half of its judges found it good."""
    shares = goodness(work.marks for work in pool.finished)
    spellings = {key: form for work in pool.finished for key, form in work.spellings.items()}
    good = sorted(key for key, share in shares.items() if share >= 0.5)
    forms = [tuple(dict.fromkeys([spellings[key], *pool.spellings.get(key, ())])) for key in good]
    return GoldDocument(
        **vars(pool.document),
        lang=lang,
        keyphrases=tuple(variants[0] for variants in forms),
        keyphrase_variants=tuple(forms) if any(len(variants) > 1 for variants in forms) else (),
        rejected=tuple(spellings[key] for key in sorted(shares.keys() - good)),
    )
