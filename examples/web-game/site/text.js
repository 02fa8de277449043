// Everything that the page says. The French and the Spanish are model-written.
// To add a language, add its entry to LANGUAGES under its tag.

const count = (one, many) => (number) => `${number} ${number === 1 ? one : many}`;
const moves = count("move", "moves");
const coups = count("coup", "coups");
const pasos = count("paso", "pasos");
/** French quotation marks, whose spaces must not break. */
const cite = (word) => `«\u00a0${word}\u00a0»`;

const en = {
  locale: "en-GB",
  title: "Daily ladder",
  levels: { easy: "Easy", medium: "Medium", hard: "Hard", expert: "Expert" },
  par: (steps) => `Par ${steps}`,
  task: (begin, end) => `Turn “${begin}” into “${end}”, one letter at a time.`,
  yourLadder: "Your ladder",
  nextWord: "Your next word",
  goal: "Goal",
  play: "Play",
  hint: "Hint",
  undo: "Undo",
  giveUp: "Give up",

  prompt: "Type a word and press Enter.",
  checking: (word) => `Checking “${word}”…`,
  left: (word, steps) => `From “${word}”, ${moves(steps)} at best.`,
  deadEnd: (word) => `There is no way on from “${word}”.`,
  tryWord: (word, steps) => `Try “${word}”: ${moves(steps)} to go that way.`,
  seekingHint: "Looking for a hint…",
  noHint: "There is no hint from here.",
  goBack: (steps) => `Undo ${moves(steps)} to get a hint.`,
  tooLong: "This ladder is too long. Undo some moves.",
  wrongLength: (word, letters) => `“${word}” does not have ${letters} letters.`,
  unlisted: (word) => `“${word}” is not in the word list.`,
  illegal: (word, last) => `“${word}” is not one letter from “${last}”.`,
  repeated: (word) => `“${word}” is already on your ladder.`,

  confirmTitle: "Give up?",
  confirmText: "You will see the answers, and you cannot play this puzzle again.",
  keepPlaying: "Keep playing",
  showAnswers: "Show the answers",
  outcomes: { par: "A perfect ladder!", solved: "Solved!", gaveUp: "Not this time" },
  states: { par: "At par", solved: "Solved", gaveUp: "Gave up", started: "Started", unplayed: "Not played" },
  moves,
  hints: count("hint", "hints"),
  totals: { played: "Played", solved: "Solved", streak: "Streak", best: "Best" },
  share: "Share your result",
  copied: "Copied. It gives no word away.",
  copyByHand: "Copy this text to share it.",
  countdown: (time) => `Next puzzle in ${time}`,
  answers: "Everyday answers",
  more: (shown, all) => `These are ${shown} of ${all}.`,

  archive: "Archive",
  toToday: "Play today’s puzzle",
  late: "Today’s puzzle is not out yet. It will appear here.",
  close: "Close",
  help: "How to play",
  helpMoves: "Change one letter at a time to reach the last word. Every step must be a word.",
  example: ["cat", "cot", "dot", "dog"],
  helpPar: "Green letters match the last word. Par is the fewest moves possible, and a move that you undo does not count.",
  helpStreak: "A new puzzle comes at midnight. Solve each on its day to build a streak.",

  outage: "The game cannot be reached. Check your connection. Your ladder is safe.",
  refusal: "The game is not working just now. Please try again later. Your ladder is safe.",
  retry: "Try again",
};

const fr = {
  locale: "fr",
  title: "L’échelle du jour",
  levels: { easy: "Facile", medium: "Moyen", hard: "Difficile", expert: "Expert" },
  par: (steps) => `Idéal\u00a0: ${steps}`,
  task: (begin, end) => `Passez de ${cite(begin)} à ${cite(end)}, une lettre à la fois.`,
  yourLadder: "Votre échelle",
  nextWord: "Votre prochain mot",
  goal: "Mot d’arrivée",
  play: "Valider",
  hint: "Indice",
  undo: "Annuler",
  giveUp: "Abandonner",

  prompt: "Tapez un mot, puis validez.",
  checking: (word) => `Vérification de ${cite(word)}…`,
  left: (word, steps) => `Depuis ${cite(word)}, ${coups(steps)} au mieux.`,
  deadEnd: (word) => `${cite(word)} est une impasse.`,
  tryWord: (word, steps) => `Essayez ${cite(word)}\u00a0: encore ${coups(steps)} par ce chemin.`,
  seekingHint: "Recherche d’un indice…",
  noHint: "Il n’y a pas d’indice ici.",
  goBack: (steps) => `Annulez ${coups(steps)} pour avoir un indice.`,
  tooLong: "Cette échelle est trop longue. Annulez quelques coups.",
  wrongLength: (word, letters) => `${cite(word)} n’a pas ${letters} lettres.`,
  unlisted: (word) => `${cite(word)} n’est pas dans la liste.`,
  illegal: (word, last) => `${cite(word)} doit différer de ${cite(last)} par une seule lettre.`,
  repeated: (word) => `${cite(word)} est déjà sur votre échelle.`,

  confirmTitle: "Abandonner\u00a0?",
  confirmText: "Vous verrez les solutions, et vous ne pourrez plus rejouer cette échelle.",
  keepPlaying: "Continuer à jouer",
  showAnswers: "Voir les solutions",
  outcomes: { par: "Une échelle parfaite\u00a0!", solved: "Gagné\u00a0!", gaveUp: "Pas cette fois" },
  states: { par: "Parfaite", solved: "Réussie", gaveUp: "Abandon", started: "En cours", unplayed: "Non jouée" },
  moves: coups,
  hints: count("indice", "indices"),
  totals: { played: "Jouées", solved: "Réussies", streak: "Série", best: "Record" },
  share: "Partager le résultat",
  copied: "Copié. Aucun mot n’est dévoilé.",
  copyByHand: "Copiez ce texte pour le partager.",
  countdown: (time) => `Prochaine échelle dans ${time}`,
  answers: "Solutions en mots courants",
  more: (shown, all) => `En voici ${shown} sur ${all}.`,

  archive: "Archives",
  toToday: "Jouer l’échelle du jour",
  late: "L’échelle du jour n’est pas encore parue. Elle s’affichera ici.",
  close: "Fermer",
  help: "Comment jouer",
  helpMoves: "Changez une lettre à la fois pour atteindre le dernier mot. Chaque étape doit être un mot. Les accents ne comptent pas.",
  example: ["roi", "loi", "lot", "mot"],
  helpPar: "Les lettres vertes sont celles du dernier mot. L’idéal est le plus petit nombre de coups possible, et un coup annulé ne compte pas.",
  helpStreak: "Une nouvelle échelle paraît à minuit. Réussissez chacune le jour même pour prolonger votre série.",

  outage: "Le jeu est injoignable. Vérifiez votre connexion. Votre échelle est conservée.",
  refusal: "Le jeu ne fonctionne pas pour le moment. Réessayez plus tard. Votre échelle est conservée.",
  retry: "Réessayer",
};

const es = {
  locale: "es",
  title: "Escalera del día",
  levels: { easy: "Fácil", medium: "Media", hard: "Difícil", expert: "Experta" },
  par: (steps) => `Ideal: ${steps}`,
  task: (begin, end) => `Convierte «${begin}» en «${end}», letra a letra.`,
  yourLadder: "Tu escalera",
  nextWord: "Tu siguiente palabra",
  goal: "Meta",
  play: "Jugar",
  hint: "Pista",
  undo: "Deshacer",
  giveUp: "Rendirse",

  prompt: "Escribe una palabra y pulsa Intro.",
  checking: (word) => `Comprobando «${word}»…`,
  left: (word, steps) => `Desde «${word}», ${pasos(steps)} como mínimo.`,
  deadEnd: (word) => `«${word}» no tiene salida.`,
  tryWord: (word, steps) => `Prueba «${word}»: ${pasos(steps)} hasta la meta por ahí.`,
  seekingHint: "Buscando una pista…",
  noHint: "Desde aquí no hay pista.",
  goBack: (steps) => `Deshaz ${pasos(steps)} para tener una pista.`,
  tooLong: "Esta escalera es demasiado larga. Deshaz algunos pasos.",
  wrongLength: (word, letters) => `«${word}» no tiene ${letters} letras.`,
  unlisted: (word) => `«${word}» no está en la lista.`,
  illegal: (word, last) => `«${word}» debe diferir de «${last}» en una sola letra.`,
  repeated: (word) => `«${word}» ya está en tu escalera.`,

  confirmTitle: "¿Te rindes?",
  confirmText: "Verás las soluciones y no podrás volver a jugar esta escalera.",
  keepPlaying: "Seguir jugando",
  showAnswers: "Ver las soluciones",
  outcomes: { par: "¡Escalera perfecta!", solved: "¡Resuelta!", gaveUp: "Otra vez será" },
  states: { par: "Perfecta", solved: "Resuelta", gaveUp: "Abandonada", started: "Empezada", unplayed: "Sin jugar" },
  moves: pasos,
  hints: count("pista", "pistas"),
  totals: { played: "Jugadas", solved: "Resueltas", streak: "Racha", best: "Récord" },
  share: "Compartir el resultado",
  copied: "Copiado. No revela ninguna palabra.",
  copyByHand: "Copia este texto para compartirlo.",
  countdown: (time) => `Próxima escalera en ${time}`,
  answers: "Soluciones con palabras comunes",
  more: (shown, all) => `Estas son ${shown} de ${all}.`,

  archive: "Archivo",
  toToday: "Jugar la escalera de hoy",
  late: "La escalera de hoy aún no ha salido. Aparecerá aquí.",
  close: "Cerrar",
  help: "Cómo se juega",
  helpMoves: "Cambia una letra cada vez hasta llegar a la última palabra. Cada paso debe ser una palabra. Las tildes no cuentan, pero la ñ sí.",
  example: ["sol", "sal", "mal", "mar"],
  helpPar: "Las letras verdes coinciden con la última palabra. El ideal es el menor número de pasos posible, y un paso deshecho no cuenta.",
  helpStreak: "A medianoche sale una escalera nueva. Resuelve cada una en su día para mantener la racha.",

  outage: "No se puede conectar con el juego. Revisa tu conexión. Tu escalera está guardada.",
  refusal: "El juego no funciona en este momento. Inténtalo más tarde. Tu escalera está guardada.",
  retry: "Reintentar",
};

const LANGUAGES = { en, fr, es };

/** The wording in use. Importers see it change. */
export let text = en;

/** Takes a tag such as "fr" or "es-MX". One that has no entry gives English. */
export function setLanguage(tag) {
  text = LANGUAGES[tag?.split("-")[0]] ?? en;
}
