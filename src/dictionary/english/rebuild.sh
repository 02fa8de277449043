#!/usr/bin/env bash
# Prints words.tsv from Debian's `scowl` 2020.12.07: the a-z words of the english
# and american lists, each with the lowest level from 10 to 70 that has it.
set -euo pipefail
export LC_ALL=C
scowl=${1:-/usr/share/dict/scowl}
for level in 10 20 35 40 50 55 60 70; do
  grep -ahE '^[a-z]+$' "$scowl/english-words.$level" "$scowl/american-words.$level" |
    sed "s/\$/\t$level/"
done | sort --stable --unique --key=1,1
