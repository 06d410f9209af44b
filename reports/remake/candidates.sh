#!/usr/bin/env bash
# N-grams against noun phrases, for reports/candidates.md. Needs the pos extra and en_core_web_sm.
source reports/remake/common.sh

compare() {
    run "candidates-$1" --gold "$@" -m indoc,indoc:candidates=pos,indoc+qpp,indoc+qpp:candidates=pos \
        --baseline indoc+qpp --k 10 --metrics F1@10
}

compare inspec
compare semeval2010 --train-limit 40
