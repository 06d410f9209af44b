#!/usr/bin/env bash
# Words, stems, lemmas and pieces as keys, for reports/tokenizers.md. Needs the lemma extra.
source reports/remake/common.sh

for lang in fi de fr en; do
    corpus="$DATA/europarl/$lang.txt.xz"
    workbench tokenizer train "$corpus" -l "$lang" --jobs 1 --force
    for kind in stem lemma sentencepiece; do
        workbench reference build "$corpus" -l "$lang" --tokenizer "$kind" --jobs 1 --force
    done
done

compare() {
    run "$1" --gold "$2" --match "$3" \
        -m likey,tfidf+p --tokenizer word,stem,lemma,sentencepiece --baseline word \
        --k 10 --metrics F1@10
}

compare tokenizers kirjastonhoitaja-fi,dhd-de,wikinews-fr,termith-eval,inspec,semeval2010 stem
compare tokenizers-lemma-matching kirjastonhoitaja-fi,dhd-de lemma
