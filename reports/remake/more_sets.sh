#!/usr/bin/env bash
# Sets of other kinds and languages than the shipped model's, for reports/more-sets.md.
source reports/remake/common.sh

sets=(sodertorn-en cooking-en datanalytics-es siena-it dotkarl-nl linuxbog-da attefall-sv)
for set in "${sets[@]}"; do
    workbench gold import "$DATA/benchmarks/$set" -l "${set##*-}" --name "$set" --force
done

# These languages are not built in. Half of each set makes the language, and the other is scored.
added=(ng-ru csl-zh)
for set in "${added[@]}"; do
    xz -dc "$DATA/benchmarks/$set/test.jsonl.xz" > "$saved-$set.jsonl"
    head -n 250 "$saved-$set.jsonl" > "$saved-corpus.jsonl"
    workbench languages add "${set##*-}" --reference "$saved-corpus.jsonl" --jobs 1 --force
    tail -n +251 "$saved-$set.jsonl" | workbench gold import - -l "${set##*-}" --name "$set" --force
done

run more-sets --gold "$(IFS=,; echo "${sets[*]},${added[*]}")" --k 10 --metrics F1@10 \
    -m ranker:model=shipped,kpminer,likey,tfidf+p,yake --baseline likey
