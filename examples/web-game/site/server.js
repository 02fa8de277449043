// The page's requests: the published file, and the calls that judge, hint and answer.

const TIMEOUT_MS = 15_000;
const ANSWERS_SHOWN = 5;

/** A failure that may pass, unlike a request that the server refuses. */
export class Outage extends Error {}

async function download(url, options, signal) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  let response, text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.any([timeout.signal, signal].filter(Boolean)) });
    text = await response.text();
  } catch (cause) {
    throw new Outage(`no answer from ${url}`, { cause });
  } finally {
    clearTimeout(timer);
  }
  signal?.throwIfAborted();
  if (response.ok) return JSON.parse(text);
  const Failure = response.status === 429 || response.status >= 500 ? Outage : Error;
  throw new Failure(`status ${response.status} from ${url}: ${text}`);
}

/** What publish.sh wrote: the `server`, its play `token`, the `language` and the `puzzles`, oldest first. */
export const fetchPublished = () => download("game.json", { cache: "no-cache" });

/** The calls for one puzzle. Each names the puzzle's own dictionary, so no later edit changes its game. */
export function judgeOf({ server, token }, { begin, end, dictionary_id: dictionary }, signal) {
  function call(method, request) {
    const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
    const body = JSON.stringify({ dictionary, ...request });
    return download(`${server}/rungs.v1.${method}`, { method: "POST", headers, body }, signal);
  }

  return {
    /** A word as the dictionary spells it: in French, "œuf" is "oeuf" and "côte" is "cote". */
    async spell(word) {
      const { entries } = await call("DictionaryService/LookUpWords", { words: [word] });
      return entries[0].word ?? word;
    },

    async review(words) {
      const { reviews } = await call("PuzzleService/Check", { attempts: [{ begin, end, words }], forbidRepeats: true });
      if (reviews[0].verdict === "VERDICT_UNSOLVABLE") throw new Error(`no ladder joins ${begin} and ${end}`);
      return reviews[0];
    },

    /** The first few ladders of everyday words, and how many there are. */
    async answers() {
      const request = { queries: [{ begin, end }], output: "OUTPUT_COMMON_LADDERS", maxLadders: ANSWERS_SHOWN };
      const [{ ladders = [], ladderCount = 0 }] = (await call("SolverService/SolveOnce", request)).answers;
      return { ladders: ladders.map(({ words }) => words), count: Number(ladderCount) };
    },
  };
}
