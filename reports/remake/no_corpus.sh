#!/usr/bin/env bash
# Languages that are added without a corpus. For reports/no-corpus.md.
# A workspace of its own keeps these languages and sets out of the other reports.
export WORKBENCH_HOME=$WORKBENCH_HOME/no-corpus
source reports/remake/common.sh

mkdir -p "$WORKBENCH_HOME"
for set in golkar-id pirati-cs abeja-ja; do
    workbench languages add "${set##*-}" --jobs 1 --force
    workbench gold import "$DATA/benchmarks/$set" -l "${set##*-}" --name "$set" --force
done

run no-corpus --gold golkar-id,pirati-cs,abeja-ja --metrics F1@10 --baseline yake \
    -m ranker:model=shipped,kpminer,tfidf+p,likey,tfidf,yake
