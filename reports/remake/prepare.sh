#!/usr/bin/env bash
# Builds what all reports share. reports/README.md says what DATA holds.
set -euo pipefail

wikipedia() {
    workbench gold build -l "$1" --name wiki --from "$DATA/wikipedia/$1/$2" --min-links 10 --force
    workbench index build "$DATA/wikipedia/$1/$2" -l "$1" --force
}

for lang in en pt de sv es fi fr da el it nl; do
    workbench reference build "$DATA/europarl/$lang.txt.xz" -l "$lang" --force
done

wikipedia sv early-articles-2011.jsonl.xz
wikipedia es countries-2012.jsonl.xz
wikipedia de linked-core.jsonl.xz
wikipedia en wikispeedia-2007.jsonl.xz
wikipedia pt linked-core.jsonl.xz

for set in inspec:en semeval2010:en krapivin:en krapivin-abstracts:en wikinews-fr:fr \
    termith-eval:fr taln-archives-fr:fr 110-pt-bn-kp:pt dhd-de:de kirjastonhoitaja-fi:fi; do
    workbench gold import "$DATA/benchmarks/${set%:*}" -l "${set#*:}" --name "${set%:*}" --force
done
