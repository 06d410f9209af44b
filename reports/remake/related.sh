#!/usr/bin/env bash
# `related` beside the upper bound, for reports/papers.md. Needs the pos extra and en_core_web_sm.
source reports/remake/common.sh

compare() {
    local name=$1 options=$2
    run "related-$name" "${@:3}" -l en --baseline "qpp$options" \
        -m "qpp$options,related$options,qpp$options:absent_gold=true" \
        --k 15,M --metrics Rabsent@15,Rabsent@M,KeyPerDoc@15,R@15
}

# The documents and candidates of the experiment qpp-generation.
compare abstracts :candidates=pos --gold krapivin --field abstract
compare wikipedia "" --gold wiki --limit 50
