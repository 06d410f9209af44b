#!/usr/bin/env bash
# Our methods beside PromptRank's published figures, for reports/papers.md. Needs the neural and pos
# extras.
source reports/remake/common.sh

run promptrank-table --experiment promptrank-table
workbench score "$saved/promptrank-table" --format latex > reports/tables/promptrank-table.tex

# The shipped ranker has learned from these three sets. This one learns from its others.
others=wikinews-fr,termith-eval,taln-archives-fr,110-pt-bn-kp,dhd-de,kirjastonhoitaja-fi
others+=,sodertorn-en,cooking-en,datanalytics-es,siena-it,dotkarl-nl,linuxbog-da,attefall-sv
others+=,ng-ru,csl-zh
workbench evaluate --experiment promptrank-table -m ranker --train-on "$others" --train-limit 250 \
    --jobs "${JOBS:-1}" --save "$saved/promptrank-other-sets" --force > /dev/null
workbench score "$saved/promptrank-table" "$saved/promptrank-other-sets" --format markdown \
    -m ranker,promptrank:candidates=pos > reports/tables/promptrank-other-sets.md
