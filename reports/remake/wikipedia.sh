#!/usr/bin/env bash
# The two papers' methods and the rankers on Wikipedia gold, for reports/wikipedia.md.
source reports/remake/common.sh

run wikipedia --gold wiki -l en,pt,sv,es,de,fr --limit 100 --metrics P@60,R@60,F1@10 --baseline likey

run wikipedia-ranker --gold wiki -l en,pt --limit 100 --metrics P@60,R@60,F1@10 \
    -m indoc+qpp,ranker,ranker+qpp,ranker+qpp:lexicon=always --baseline indoc+qpp

workbench gold build -l el --name wiki-head --force \
    --from "$DATA/wikipedia/el/elwiki-20230501-head.xml.bz2"
run wikipedia-greek --gold wiki-head -m likey,ranker,ranker:lexicon=always,popular --metrics F1@10

run wikipedia-shortlist --gold wiki -l en,pt,sv,es,de --limit 100 --metrics P@60,R@60,F1@10 \
    -m indoc+qpp,indoc+qpp:shortlist=200 --baseline indoc+qpp
