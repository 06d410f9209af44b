"""Does a method do comparably in all languages, on the same pages? For reports/help.md."""

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare

from workbench import Workbench

METRICS = ["F1@10", "Rpresent@10"]
DRAWS = 2_000

bench = Workbench()
scores = bench.score(bench.home / "evaluations" / "help", metrics=METRICS).per_document()
rows = []
for method, own in scores.groupby("method", sort=False):
    for metric in METRICS:
        # Rpresent@10 leaves out the pages that have no gold in the text in some language.
        pages = own.pivot(index="id", columns="lang", values=metric).dropna().astype(float)
        draws = np.random.default_rng(0).integers(len(pages), size=(DRAWS, len(pages)))
        means = pd.DataFrame(pages.to_numpy()[draws].mean(axis=1), columns=pages.columns)
        ratios = means.div(means["en"], axis=0)
        p = friedmanchisquare(*pages.to_numpy().T).pvalue
        rows += [
            {
                "method": method,
                "metric": metric,
                "lang": lang,
                "pages": len(pages),
                "mean": pages[lang].mean(),
                "ratio_to_english": pages[lang].mean() / pages["en"].mean(),
                "low": ratios[lang].quantile(0.025),
                "high": ratios[lang].quantile(0.975),
                "friedman_p": p,
            }
            for lang in pages.columns
        ]
pd.DataFrame(rows).to_csv("reports/tables/help-languages.csv", index=False, float_format="%.3g")
