#!/usr/bin/env bash
# The two papers' experiments, for reports/papers.md. Needs the pos and plot extras.
source reports/remake/common.sh

run likey-table1 --experiment likey-table1 --gold wiki-plain --limit 300
run likey-figure1 --experiment likey-figure1 --gold wiki-plain --limit 300 \
    --plot reports/tables/likey-figure1.svg

run qpp-table4 --experiment qpp-table4
run qpp-table3 --experiment qpp-table3 --limit 75
for name in qpp-table3 qpp-table4; do
    workbench score "$saved/$name" --baseline kea --format markdown \
        > "reports/tables/$name-against-kea.md"
done

run qpp-generation --experiment qpp-generation
for name in qpp-sampling qpp-features; do
    run "$name" --experiment "$name"
    run "$name-full-texts" --experiment "$name" --field text --limit 75
done
