#!/usr/bin/env bash
# Undoes the last edit that still stands, and publishes. Run it again to undo the one before.
set -euo pipefail
cd "$(dirname "$0")"
source ./game.env

# A rollback joins the name's history too, so the newest earlier id may be an edit that was undone.
# The id to go back to is the one that came before the present id's first turn. The history
# holds 20 ids, and the last is left out because the next run could no longer find its turn.
ids=$(rungs dictionary show --format jsonl | jq --raw-output --slurp '
  .[0] | .id as $present | [$present] + .earlier_ids[:19] | "\($present) \(.[rindex([$present]) + 1] // "")"')
read -r present before <<< "$ids"
if [[ -z $before ]]; then
  echo "$RUNGS_DICTIONARY has no earlier edit to undo." >&2
  exit 1
fi
rungs dictionary register "$RUNGS_DICTIONARY" --base "$before" --expect "$present"
./publish.sh
