// Draws the page. Nothing here changes a game or calls the server.

import { msUntilMidnight, squares, stateOf, today, totals } from "./progress.js";
import { text } from "./text.js";

export const byId = (id) => document.getElementById(id);
export const field = byId("word");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves equal text alone, which a screen reader would otherwise announce again. */
function setText(id, content) {
  if (byId(id).textContent !== content) byId(id).textContent = content;
}

const formatDate = (date, style) => new Date(date).toLocaleDateString(text.locale, { ...style, timeZone: "UTC" });

function rung(word, { goal = "", before = word, className = "" }) {
  const letters = [...word].map((letter, at) => {
    const tile = element("span", {}, letter);
    tile.classList.toggle("home", letter === [...goal][at]);
    tile.classList.toggle("changed", letter !== [...before][at]);
    tile.style.setProperty("--at", at);
    return tile;
  });
  // A screen reader says the word whole, and not tile by tile.
  const tiles = element("div", { className: "tiles", ariaHidden: "true" }, ...letters);
  return element("li", { className: `rung ${className}` }, element("span", { className: "spoken" }, word), tiles);
}

const rungs = (words, goal) => words.map((word, at) => rung(word, { goal, before: words[at - 1] }));

/** The wording that no game changes. */
export function drawLabels() {
  document.documentElement.lang = text.locale;
  document.title = text.title;
  for (const part of document.querySelectorAll("[data-text]")) part.textContent = text[part.dataset.text];
  for (const part of document.querySelectorAll("[data-label]")) part.ariaLabel = text[part.dataset.label];
  byId("example").replaceChildren(...rungs(text.example, text.example.at(-1)));
  const marked = ["par", "solved", "gaveUp", "started"];
  byId("legend").replaceChildren(...marked.map((state) => element("li", { className: state }, text.states[state])));
}

export function say(message, { isFault = false } = {}) {
  byId("message").textContent = message;
  field.ariaInvalid = String(isFault);
}

/** Puts a word in the field, selected so that typing replaces it. */
export function offer(word) {
  field.value = word;
  field.select();
}

/** Whether the field holds something of the player's own, which an offer must not overwrite. */
export const isTyping = () => field.selectionEnd - field.selectionStart < field.value.length;

/** With no cause, clears the trouble. */
export function drawTrouble(cause = "") {
  const isNew = cause && byId("trouble").hidden;
  if (!cause && document.activeElement === byId("retry")) field.focus();
  byId("trouble").hidden = !cause;
  setText("cause", cause);
  if (isNew) byId("trouble").scrollIntoView({ block: "nearest" });
}

/** The parts that depend on the time. `latest` is the newest puzzle whose date has begun. */
export function drawClock(puzzle, latest) {
  const isOut = latest?.date === today();
  byId("notice").hidden = isOut;
  setText("notice", text.late);
  byId("to-today").hidden = !isOut || puzzle.date === latest.date;
  byId("countdown").hidden = !isOut || puzzle.date !== latest.date;
  // Counted in seconds, since a day on which the clocks go back has 25 hours.
  const seconds = Math.ceil(msUntilMidnight() / 1000);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  setText("countdown", text.countdown(parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":")));
}

export function drawPuzzle({ date, level, steps, begin, end }) {
  const day = formatDate(date, { weekday: "short", day: "numeric", month: "short" });
  const facts = [day, text.levels[level], text.par(steps)];
  byId("facts").replaceChildren(...facts.map((fact) => element("li", {}, fact)));
  byId("task").textContent = text.task(begin, end);
  byId("ladder").style.setProperty("--letters", [...begin].length);
  byId("blanks").replaceChildren(...[...begin].map(() => element("span", {})));
  byId("goal").replaceChildren(rung(end, { goal: end }));
  byId("shared").textContent = field.value = "";
  byId("to-copy").hidden = true;
  for (const id of ["game", "open-help", "open-archive"]) byId(id).hidden = false;
}

export function drawLadder(puzzle, { moves, pending, result }, { isNewMove = false } = {}) {
  const played = rungs([puzzle.begin, ...moves.map(({ word }) => word)], puzzle.end);
  played.at(-1).classList.toggle("new", isNewMove);
  byId("played").replaceChildren(...played, ...pending.map((word) => rung(word, { className: "pending" })));
  byId("undo").ariaDisabled = String(moves.length + pending.length === 0);
  for (const id of ["entry", "message", "buttons"]) byId(id).hidden = Boolean(result);
  byId("goal").hidden = result === "solved";
  byId("result").hidden = !result;
  if (result || moves.length + pending.length === 0) return;
  // The field comes last, to stay in sight where a phone's keyboard leaves no room for both.
  for (const id of ["buttons", "entry"]) byId(id).scrollIntoView({ block: "nearest" });
}

function score(puzzle, { moves, hints, result }) {
  const parts = [result === "solved" ? text.moves(moves.length) : text.states.gaveUp, text.par(puzzle.steps)];
  if (hints.length) parts.push(text.hints(hints.length));
  return parts.join(" · ");
}

function drawTotals(puzzles) {
  const figures = Object.entries(totals(puzzles));
  const figure = ([name, value]) => element("div", {}, element("dt", {}, text.totals[name]), element("dd", {}, value));
  for (const list of document.querySelectorAll(".totals")) list.replaceChildren(...figures.map(figure));
}

export function drawResult(puzzle, record, puzzles) {
  const { ladders = [], count } = record.answers ?? {};
  setText("outcome", text.outcomes[stateOf(puzzle, record)]);
  byId("score").textContent = score(puzzle, record);
  drawTotals(puzzles);
  byId("answers").hidden = !ladders.length;
  byId("ladders").replaceChildren(...ladders.map((words) => element("li", {}, words.join(" → "))));
  byId("more").textContent = count > ladders.length ? text.more(ladders.length, count) : "";
}

/** The result with none of the puzzle's words. Its link opens the same puzzle on any later day. */
export function shareText(puzzle, record) {
  const heading = `${text.title} · ${formatDate(puzzle.date, { dateStyle: "medium" })}`;
  const link = `${location.origin}${location.pathname}#${puzzle.date}`;
  return [heading, squares(puzzle, record), score(puzzle, record), link].filter(Boolean).join("\n");
}

function drawMonth(puzzles, shown) {
  const weekday = (day) => formatDate(`2024-01-0${day}`, { weekday: "narrow" });
  // January 2024 began on a Monday.
  const heads = [1, 2, 3, 4, 5, 6, 7].map((day) => element("span", { className: "soft", ariaHidden: "true" }, weekday(day)));
  const days = puzzles.map((puzzle) => {
    const [{ date }, state] = [puzzle, stateOf(puzzle)];
    const ariaLabel = `${formatDate(date, { dateStyle: "full" })}, ${text.levels[puzzle.level]}, ${text.states[state]}`;
    const ariaCurrent = date === shown.date ? "page" : null;
    const link = element("a", { href: `#${date}`, className: state, ariaLabel, ariaCurrent }, Number(date.slice(8)));
    link.style.gridColumn = new Date(date).getUTCDay() || 7;
    return link;
  });
  const name = formatDate(puzzles[0].date, { month: "long", year: "numeric" });
  return element("details", {}, element("summary", {}, name), element("div", { className: "month" }, ...heads, ...days));
}

export function drawArchive(puzzles, shown) {
  drawTotals(puzzles);
  const byMonth = Object.values(Object.groupBy(puzzles, ({ date }) => date.slice(0, 7)));
  const months = byMonth.reverse().map((month) => drawMonth(month, shown));
  months.forEach((month, at) => (month.open = at < 2 || month.querySelector("[aria-current]") !== null));
  byId("months").replaceChildren(...months);
}
