"""The features that `ranker+qpp` adds: what the index finds for each candidate."""

from dataclasses import replace

import numpy as np

from workbench.methods.document import Document
from workbench.methods.qpp.features import QPP, IndexFeatures
from workbench.methods.ranker.features import log_ranks
from workbench.methods.ranker.table import Table

_MISSING = -1e6  # below any value, so that a tree can set it apart


def with_index_features(document: Document, table: Table) -> Table:
    """The table plus the index's features, also as ranks, since their scale varies by subject."""
    if not len(table.phrases):
        return table
    features = IndexFeatures(document, table.phrases)
    articles = features.retrieved.frequencies
    added = {"index.articles": np.log1p(articles)}
    names = ("tfidf", *QPP)
    for name, values in zip(names, features.columns(names).T, strict=True):
        added[f"index.{name}"] = np.nan_to_num(values, nan=_MISSING)
        added[f"index.{name}_rank"] = log_ranks(table.phrases, added[f"index.{name}"][None])[0]
    values = np.column_stack((table.values, *added.values())).astype(np.float32)
    return replace(table, names=(*table.names, *added), values=values)
