#!/usr/bin/env bash
# Undoes the last edit that still stands, and publishes. Run it again to undo the one before.
set -euo pipefail
cd "$(dirname "$0")"
source ./game.env

# A name's history cannot tell a rollback from an edit, so rollbacks.jsonl has a line for each rollback:
# the name's 21 newest ids just after it, and those of the edits that then stood. Both are newest first.
# Each move since the last line that fits the history is an edit.
touch rollbacks.jsonl
rollback=$(rungs dictionary show --format jsonl | jq --compact-output --slurp --slurpfile past rollbacks.jsonl '
  ([.[0].id] + .[0].earlier_ids) as $ids
  | [range($ids | length - 1) as $edits | $past | reverse[]
     | select(($ids[:$edits] + .history)[:21] == $ids) | $ids[:$edits] + .standing]
  | (.[0] // $ids)[1:] as $standing
  | {history: ($standing[:1] + $ids)[:21], $standing}')
if [[ $(jq '.standing == []' <<< "$rollback") == true ]]; then
  echo "$RUNGS_DICTIONARY has no earlier edit on record to undo." >&2
  exit 1
fi
read -r before present <<< "$(jq --raw-output '.history[:2] | join(" ")' <<< "$rollback")"
# The line comes first, in case the reply is lost. If the name does not move, the line fits no history.
echo "$rollback" >> rollbacks.jsonl
rungs dictionary register "$RUNGS_DICTIONARY" --base "$before" --expect "$present"
./publish.sh || {
  status=$?
  echo "The edit is undone. To finish, run publish.sh: this script would undo another." >&2
  exit "$status"
}
