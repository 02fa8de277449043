// The game: which puzzle is open, what the player does, and what the server is still to be asked.
//
// A player's action only changes the state below. `catchUp` then makes whatever calls that state
// needs, and a retry is one more `catchUp`, so it cannot carry out something that was taken back.

import { keyOf, load, save, stateOf, today } from "./progress.js";
import { Outage, fetchPublished, judgeOf } from "./server.js";
import { setLanguage, text } from "./text.js";
import * as view from "./view.js";

const { byId, field } = view;

/** The waits before each retry. After the last, the player must ask. */
const RETRY_SECONDS = [2, 4, 8, 15, 30, 30, 30, 60, 60, 60];
/** How often to look for today's puzzle while it is missing. */
const REFRESH_MS = 30_000;
/** A call is said to be slow only after this long, so that a quick answer does not flicker. */
const SLOW_MS = 700;
/** A play token may send a ladder of 100 words. */
const MOST_MOVES = 99;

let published;
/** The newest puzzle whose date has begun, and the one that is open. */
let latest, puzzle;
/** What progress.js keeps of the open puzzle. */
let record;
let wantsHint = false;
/** The refusals since the player last entered a word. Several may come at once after a slow move. */
let faults = [];

function begunPuzzles() {
  const now = today();
  return published.puzzles.filter(({ date }) => date <= now);
}

const ladder = () => [puzzle.begin, ...record.moves.map(({ word }) => word)];
const letterCount = (word) => [...word].length;

function draw(options) {
  view.drawLadder(puzzle, record, options);
  if (record.result) view.drawResult(puzzle, record, begunPuzzles());
}

function sayPosition() {
  const last = record.moves.at(-1);
  let position = text.prompt;
  if (last) position = last.left ? text.left(last.word, last.left) : text.deadEnd(last.word);
  view.say([...faults, position, ...advice(last)].join(" "));
}

const advice = ({ undoSteps } = {}) => (undoSteps ? [text.goBack(undoSteps)] : []);

/** Saves what the player has just done. That dates the game's start, however late the server answers. */
function saveAction() {
  record.begunOn ??= today();
  save(puzzle, record);
}

function finish(result) {
  Object.assign(record, { result, endedOn: today(), pending: [] });
  wantsHint = false;
  save(puzzle, record);
  byId("confirm").close();
  draw({ isNewMove: result === "solved" });
  byId("outcome").focus();
  byId("share").scrollIntoView({ block: "nearest" });
}

// Calls to the server

function faultOf(verdict, word) {
  const letters = letterCount(puzzle.begin);
  if (letterCount(word) !== letters) return text.wrongLength(word, letters);
  if (verdict === "VERDICT_ILLEGAL_MOVE") return text.illegal(word, ladder().at(-1));
  return verdict === "VERDICT_REPEATED_WORD" ? text.repeated(word) : text.unlisted(word);
}

/** Waits for a call, and tells the player if it is slow. */
function patiently(call, message) {
  const timer = setTimeout(() => view.say([...faults, message].join(" ")), SLOW_MS);
  return call.finally(() => clearTimeout(timer));
}

async function judgeMove(judge) {
  const [typed] = record.pending;
  const calls = Promise.all([judge.spell(typed), judge.review([...ladder(), typed])]);
  const [word, { verdict, faultIndex, stepsLeft, undoSteps }] = await patiently(calls, text.checking(typed));
  record.pending.shift();
  if (faultIndex !== undefined) {
    save(puzzle, record);
    faults.push(faultOf(verdict, word));
    draw();
    view.say(faults.join(" "), { isFault: !view.isTyping() });
    if (!record.pending.length && !view.isTyping()) view.offer(word);
    return;
  }
  record.moves.push({ word, left: stepsLeft, undoSteps });
  if (verdict === "VERDICT_SOLVED") return finish("solved");
  save(puzzle, record);
  draw({ isNewMove: true });
  sayPosition();
}

async function giveHint(judge) {
  const review = await patiently(judge.review(ladder()), text.seekingHint);
  wantsHint = false;
  if (!review.hint) return view.say([text.noHint, ...advice(review)].join(" "));
  const from = ladder().at(-1);
  if (!record.hints.includes(from)) record.hints.push(from);
  save(puzzle, record);
  view.say([...faults, text.tryWord(review.hint, review.hintSteps)].join(" "));
  if (!view.isTyping()) view.offer(review.hint);
}

async function showAnswers(judge) {
  record.answers = await judge.answers();
  save(puzzle, record);
  draw();
}

function nextCall() {
  if (record.pending.length) return judgeMove;
  if (wantsHint) return giveHint;
  if (record.result && !record.answers) return showAnswers;
}

/** Aborts the calls of the `catchUp` that is running, if one is. */
let running;
let retryTimer;

function abandonCalls() {
  running?.abort();
  running = undefined;
  clearTimeout(retryTimer);
}

/** Abandons any call in progress, and makes those that the game now needs. */
async function catchUp(retries = 0) {
  abandonCalls();
  const { signal } = (running = new AbortController());
  try {
    while (nextCall()) await nextCall()(judgeOf(published, puzzle, signal));
    view.drawTrouble();
  } catch (error) {
    if (signal.aborted) return;
    // The cause is for whoever runs the site, and means nothing to a player.
    console.error(error);
    const isOutage = error instanceof Outage;
    view.drawTrouble(isOutage ? text.outage : text.refusal);
    if (isOutage && retries < RETRY_SECONDS.length) {
      retryTimer = setTimeout(() => catchUp(retries + 1), 1000 * RETRY_SECONDS[retries]);
    }
  }
  if (!signal.aborted) running = undefined;
}

// Which puzzle is open

function open(chosen, { isInOtherTab = false } = {}) {
  [puzzle, record] = [chosen, load(chosen)];
  [wantsHint, faults] = [false, []];
  byId("confirm").close();
  view.drawPuzzle(puzzle);
  draw();
  sayPosition();
  (record.result ? byId("outcome") : field).focus({ preventScroll: true });
  // The tab in which a word was entered must be the one to judge it, or it could not say why it was refused.
  if (isInOtherTab && record.pending.length) abandonCalls();
  else catchUp();
}

/** Opens the puzzle that the address names, or else the latest. */
function route() {
  const puzzles = begunPuzzles();
  const isNewDay = puzzles.at(-1)?.date !== latest?.date;
  if (isNewDay && puzzle && puzzle.date === latest?.date) {
    // A player who is in the middle of a ladder keeps it, and is offered the new puzzle.
    const isUnderWay = !record.result && (stateOf(puzzle, record) === "started" || wantsHint || field.value);
    history.replaceState(null, "", isUnderWay ? `#${puzzle.date}` : "#");
  }
  latest = puzzles.at(-1);
  const chosen = puzzles.find(({ date }) => `#${date}` === location.hash) ?? latest;
  if (chosen && (!puzzle || keyOf(chosen) !== keyOf(puzzle))) open(chosen);
  puzzle = chosen ?? puzzle;
  view.drawClock(puzzle, latest);
}

let refreshedAt;

async function refresh() {
  refreshedAt = Date.now();
  try {
    const fetched = await fetchPublished();
    if (!Array.isArray(fetched.puzzles)) throw new Error("game.json has no puzzles");
    if (!published) {
      setLanguage(fetched.language);
      view.drawLabels();
      view.drawTrouble();
    }
    published = fetched;
  } catch (error) {
    console.error(error);
    if (!published) return view.drawTrouble(error instanceof Outage ? text.outage : text.refusal);
  }
  route();
}

/** Reads the clock each time, since a timer set for midnight would be late on a device that has slept. */
function tick() {
  const isMissing = !published || begunPuzzles().at(-1)?.date !== today();
  if (isMissing && Math.abs(Date.now() - refreshedAt) >= REFRESH_MS) refresh();
  else if (published) route();
}

/** Takes up what another tab has done with the open puzzle. */
function reread({ type }) {
  if (!puzzle) return;
  const progress = ({ moves, pending, hints, result, begunOn }) =>
    JSON.stringify([moves, pending, hints, result, begunOn]);
  if (progress(load(puzzle)) !== progress(record)) open(puzzle, { isInOtherTab: type === "storage" });
}

async function retry() {
  // The site may have been given a new token or server since the page was opened.
  await refresh();
  if (puzzle) catchUp();
}

// What the player does

function enter(event) {
  event.preventDefault();
  field.focus();
  const word = [...field.value.trim().toLowerCase()].slice(0, letterCount(puzzle.begin)).join("");
  if (!word) return;
  if (record.moves.length + record.pending.length >= MOST_MOVES) return view.say(text.tooLong, { isFault: true });
  record.pending.push(word);
  saveAction();
  [field.value, wantsHint, faults] = ["", false, []];
  view.say("");
  draw();
  // With no word ahead of this one, a call in progress is for a hint that is no longer wanted.
  if (!running || record.pending.length === 1) catchUp();
}

async function tidyField(event) {
  if (!record.begunOn) saveAction();
  if (field.ariaInvalid === "true") view.say("");
  // Changing the field would break off an accent that is being composed.
  if (event.isComposing) return;
  const fit = (word) => {
    const fitted = [...word.normalize().replace(/\s/g, "")].slice(0, letterCount(puzzle.begin)).join("");
    if (fitted !== field.value) field.value = fitted;
  };
  fit(field.value);
  const typed = field.value;
  if (/^[ -~]*$/.test(typed)) return;
  // Only the dictionary knows which accents count, and that œ fills two tiles. If it cannot be
  // asked now, the word is spelt when it is judged.
  const spelt = await judgeOf(published, puzzle).spell(typed).catch(() => typed);
  if (field.value === typed) fit(spelt);
}

/** Lets a player type without first going back to the field. */
function typeAnywhere({ key, ctrlKey, metaKey }) {
  if (/^\p{L}$/u.test(key) && !ctrlKey && !metaKey) field.focus();
}

function undo() {
  field.focus();
  if (!record.pending.pop() && !record.moves.pop()) return;
  saveAction();
  [wantsHint, faults] = [false, []];
  if (!view.isTyping()) field.value = "";
  draw();
  sayPosition();
  catchUp();
}

function askForHint() {
  field.focus();
  [wantsHint, faults] = [true, []];
  saveAction();
  if (!running) catchUp();
}

function giveUp() {
  finish("gaveUp");
  catchUp();
}

async function share() {
  const result = view.shareText(puzzle, record);
  try {
    if (navigator.share && matchMedia("(pointer: coarse)").matches) return await navigator.share({ text: result });
    await navigator.clipboard.writeText(result);
    byId("shared").textContent = text.copied;
  } catch (error) {
    // The player closed the device's own panel for sharing.
    if (error.name === "AbortError") return;
    byId("shared").textContent = text.copyByHand;
    Object.assign(byId("to-copy"), { value: result, hidden: false }).focus();
    byId("to-copy").select();
  }
}

function openArchive() {
  view.drawArchive(begunPuzzles(), puzzle);
  byId("archive").showModal();
}

byId("game").onsubmit = enter;
for (const type of ["input", "compositionend"]) field.addEventListener(type, tidyField);
addEventListener("keydown", typeAnywhere);
byId("hint").onclick = askForHint;
byId("undo").onclick = undo;
byId("give-up").onclick = () => byId("confirm").showModal();
byId("surrender").onclick = giveUp;
byId("share").onclick = share;
byId("retry").onclick = retry;
byId("open-help").onclick = () => byId("help").showModal();
byId("open-archive").onclick = openArchive;
byId("months").onclick = ({ target }) => target.closest("a") && byId("archive").close();
addEventListener("hashchange", () => published && route());
addEventListener("online", () => byId("trouble").hidden || retry());
// A page that Back restores from memory has missed the other tabs' events.
for (const type of ["storage", "pageshow"]) addEventListener(type, reread);
// Words may have been left waiting by a tab that has since been closed.
addEventListener("focus", () => record?.pending.length && !running && catchUp());
setInterval(tick, 1000);

// The browser's language stands in until the dictionary's is known.
setLanguage(navigator.language);
view.drawLabels();
refresh();
