#!/usr/bin/env bash
# Makes or mends calendar.jsonl, and writes site/game.json from the dates that have begun.
# It is safe to run at any time. docs/service/live-game.md says what game.env holds.
set -euo pipefail
cd "$(dirname "$0")"
source ./game.env

# Files are written in this folder and then moved, so that a failure leaves the old ones whole.
# The folder also keeps a second run from starting.
if ! mkdir publishing; then
  echo "Another run is publishing. If there is none, remove $PWD/publishing." >&2
  exit 1
fi
trap 'rm -r publishing' EXIT

if [[ -e calendar.jsonl ]]; then
  schedule+=(--keep calendar.jsonl --frozen-before now)
elif [[ -e site/game.json ]]; then
  echo "calendar.jsonl is missing. Restore it: a new one could change puzzles that have been played." >&2
  exit 1
fi
# Status 4 means that some dates are empty. The others are still published, and the status is passed on.
status=0
rungs schedule "${schedule[@]}" --format jsonl > publishing/calendar.jsonl || status=$?
[[ $status == 0 || $status == 4 ]] || exit "$status"

# A date begins first in UTC+14. Each row keeps only the columns that give no answer away.
# A row that was added by hand may lack a dictionary or a par, and could not be judged.
rungs dictionary show --format jsonl |
  jq --compact-output --slurp --slurpfile calendar publishing/calendar.jsonl \
    --arg server "$public_url" --arg token "$play_token" '
    (now + 14 * 3600 | strftime("%Y-%m-%d")) as $today
    | {$server, $token, language: .[0].language,
       puzzles: [$calendar[] | select(.date <= $today and .dictionary_id and .steps)
                 | {date, begin, "end", steps, level, dictionary_id}]}
  ' > publishing/game.json

# Only the rows are compared, since the server, the token and the language may change.
if [[ -e site/game.json ]]; then
  if ! spoilt=$(jq --raw-output --null-input --slurpfile new publishing/game.json '
    input.puzzles - $new[0].puzzles | map(.date) | join(" ")' site/game.json); then
    echo "site/game.json is damaged. Restore it, or remove it to publish from calendar.jsonl unchecked." >&2
    exit 1
  elif [[ -n $spoilt ]]; then
    cat >&2 <<END
Nothing was replaced, since these published dates would change or go: $spoilt
Put back the earlier --start and --days, the right time, or the newest calendar.jsonl.
To repair an older calendar, see "Restore a backup" in docs/service/live-game.md.
If you mean to change these dates, remove site/game.json and run publish.sh again.
END
    exit 1
  fi
fi
mv publishing/calendar.jsonl .
mv publishing/game.json site/
exit "$status"
