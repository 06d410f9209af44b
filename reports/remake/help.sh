#!/usr/bin/env bash
# LibreOffice's help in 11 languages, for reports/help.md and the README's picture.
source reports/remake/common.sh

# An empty workspace, so that the figures are those that any user gets.
export WORKBENCH_HOME="$WORKBENCH_HOME/help"
workbench gold import "${LIBREOFFICE_HELP:-/usr/share/libreoffice/help}" -l all --name help --force

run help --gold help -m likey,tfidf+p,kpminer,yake,ranker:model=shipped --metrics F1@10
workbench score "$saved/help" --metrics F1@10,Rpresent@10 --baseline likey --format markdown \
    > reports/tables/help.md
