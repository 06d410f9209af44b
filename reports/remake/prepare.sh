#!/usr/bin/env bash
# Builds what all reports share. reports/README.md says what DATA holds.
set -euo pipefail

wikipedia() {
    local lang=$1 files=("${@:2}")
    files=("${files[@]/#/$DATA/wikipedia/$lang/}")
    workbench gold build -l "$lang" --name wiki --from "${files[0]}" --min-links 10 --force
    # The Likey paper's rules, for its experiments and for the shipped model.
    workbench gold build -l "$lang" --name wiki-plain --from "${files[0]}" --min-links 10 \
        --rules plain --force
    workbench index build "${files[@]}" -l "$lang" --force
}

for lang in en pt de sv es fi fr da el it nl; do
    workbench reference build "$DATA/europarl/$lang.txt.xz" -l "$lang" --force
done

for set in inspec:en semeval2010:en krapivin:en krapivin-abstracts:en wikinews-fr:fr \
    termith-eval:fr taln-archives-fr:fr 110-pt-bn-kp:pt dhd-de:de kirjastonhoitaja-fi:fi; do
    workbench gold import "$DATA/benchmarks/${set%:*}" -l "${set#*:}" --name "${set%:*}" --force
done

for set in sodertorn-en cooking-en datanalytics-es siena-it dotkarl-nl linuxbog-da attefall-sv \
    papyrus-en papyrus-fr kp20k-en stackexchange-en mst-pt lohelp-en; do
    workbench gold import "$DATA/benchmarks/$set" -l "${set##*-}" --name "$set" --force
done

for set in inspec semeval2010 krapivin; do
    workbench gold import "$DATA/promptrank-files/$set.jsonl.xz" -l en --name "pr-$set" --force
done

# These languages are not built in. Half of each set makes the language, and the other is scored.
for set in ng-ru csl-zh; do
    halves=$WORKBENCH_HOME/halves/$set
    mkdir -p "$halves"
    xz -dc "$DATA/benchmarks/$set/test.jsonl.xz" | sed -n 1,250p > "$halves/train.jsonl"
    xz -dc "$DATA/benchmarks/$set/test.jsonl.xz" | sed 1,250d > "$halves/test.jsonl"
    workbench languages add "${set##*-}" --reference "$halves/train.jsonl" --jobs 1 --force
    workbench gold import "$halves" -l "${set##*-}" --name "$set" --force
done

wikipedia sv early-articles-2011.jsonl.xz
wikipedia es countries-2012.jsonl.xz
wikipedia de linked-core.jsonl.xz
wikipedia en wikispeedia-2007.jsonl.xz
wikipedia pt linked-core.jsonl.xz
wikipedia fr assessed-core.jsonl.xz assessed-background.jsonl.xz
