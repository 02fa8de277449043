// The player's days, and what the browser keeps of each: the ladder, the hints and the result.
//
// A record has:
//   moves     each word, with the server's `left` (unset at a dead end) and `undoSteps`
//   pending   the words that have been entered and not yet judged
//   hints     the words from which a hint was given
//   result    "solved" or "gaveUp", once the game is over
//   begunOn   the date on which the player first typed or asked for a hint, and `endedOn` that of the result
//   answers   the server's ladders, once they have been shown

const DAY_MS = 86_400_000;

/** The date on the player's own clock, as 2027-01-31. */
export function today() {
  const now = Date.now();
  return new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const msUntilMidnight = () => new Date(Date.now()).setHours(24, 0, 0, 0) - Date.now();

/** The folder is in the key because games on one site, such as one for each language, share their storage. */
export const keyOf = ({ date, begin, end }) => `${new URL(".", location).pathname} ${date} ${begin} ${end}`;

/** Records that the browser would not store, which last until the page is closed. */
const unstored = new Map();

export function load(puzzle) {
  try {
    const record = { pending: [], ...JSON.parse(unstored.get(keyOf(puzzle)) ?? localStorage.getItem(keyOf(puzzle))) };
    const lists = [record.moves.map(({ word }) => word), record.pending, record.hints];
    if (lists.every((words) => words.every((word) => word.length))) return record;
  } catch {
    // A record that is missing, damaged or out of reach is a game that has not begun.
  }
  return { moves: [], pending: [], hints: [] };
}

export function save(puzzle, record) {
  const [key, json] = [keyOf(puzzle), JSON.stringify(record)];
  try {
    localStorage.setItem(key, json);
    unstored.delete(key);
  } catch {
    unstored.set(key, json);
  }
}

/** One of "unplayed", "started", "gaveUp", "solved", and "par" for solved at par. */
export function stateOf(puzzle, { moves, pending, hints, result } = load(puzzle)) {
  if (result === "solved" && moves.length === puzzle.steps) return "par";
  return result ?? (moves.length || pending.length || hints.length ? "started" : "unplayed");
}

/** Whether a game that ends on `day` counts for the streak. One that midnight interrupts has a day more. */
function isInTime({ date }, { begunOn }, day) {
  return day <= date || (begunOn <= date && Date.parse(day) - Date.parse(date) <= DAY_MS);
}

/** The player's figures over these puzzles, which are oldest first. */
export function totals(puzzles) {
  let [played, solved, streak, best] = [0, 0, 0, 0];
  for (const puzzle of puzzles) {
    const record = load(puzzle);
    if (record.result) played += 1;
    if (record.result === "solved") solved += 1;
    if (record.result === "gaveUp" || !isInTime(puzzle, record, record.endedOn ?? today())) streak = 0;
    else if (record.result === "solved") streak += 1;
    best = Math.max(best, streak);
  }
  return { played, solved, streak, best };
}

/** A square for each move: green if it came nearer to the goal, yellow if no nearer, and red if further. */
export function squares(puzzle, { moves }) {
  const left = [puzzle.steps, ...moves.map((move) => move.left ?? Infinity)];
  return moves.map((_, at) => (left[at + 1] < left[at] ? "🟩" : left[at + 1] === left[at] ? "🟨" : "🟥")).join("");
}
