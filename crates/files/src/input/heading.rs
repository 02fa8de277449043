//! How a heading or a JSON key is recognised, in the language of any built-in list.

use unicode_normalization::UnicodeNormalization;

/// Each English heading, with the French and Spanish ones that stand for it, in plain spelling.
const TRANSLATIONS: &[(&str, &[&str])] = &[
    ("action", &["accion"]),
    ("answer", &["reponse", "respuesta"]),
    ("attempt", &["essai", "tentative", "intento"]),
    ("clue", &["pista"]),
    ("clues", &["indices", "pistas"]),
    ("count", &["effectif", "recuento", "conteo"]),
    ("date", &["fecha"]),
    ("definition", &["definicion"]),
    ("ending", &["fin", "arrivee", "motdarrivee", "motdefin", "palabrafinal"]),
    ("finish", &["final"]),
    ("frequency", &["frequence", "frecuencia"]),
    ("from", &["desde"]),
    // Also Spanish for an index, so it stands for the clue heading that is tried last.
    ("hint", &["indice"]),
    ("ladder", &["echelle", "escalera"]),
    ("level", &["niveau", "nivel"]),
    ("path", &["chemin", "camino"]),
    ("rank", &["rang", "rango"]),
    ("rarity", &["rarete", "rareza"]),
    ("score", &["puntuacion"]),
    ("solution", &["solucion"]),
    ("source", &["origine", "origen"]),
    ("starting", &["debut", "depart", "motdedepart", "inicio", "comienzo", "palabrainicial"]),
    ("step", &["etape", "paso"]),
    ("steps", &["etapes", "pasos"]),
    ("target", &["cible", "destino", "objetivo"]),
    ("text", &["texte", "texto"]),
    ("title", &["titre", "titulo"]),
    ("to", &["hasta"]),
    ("word", &["mot", "palabra"]),
    ("wordlist", &["listedemots", "listadepalabras"]),
    ("words", &["mots", "palabras"]),
];

/// The headings of a word that has a clue, the likeliest first.
pub const WORD_HEADINGS: [&str; 3] = ["word", "words", "answer"];
/// The same for its clue.
pub const CLUE_HEADINGS: [&str; 4] = ["clue", "clues", "definition", "hint"];

/// A heading in English and in lower case, with only its letters and digits: `Mot 2` is `word2`.
pub fn heading_name(heading: &str) -> String {
    let letters = heading.nfd().filter(|c| c.is_alphanumeric());
    let plain: String = letters.map(|c| c.to_ascii_lowercase()).collect();
    let stem = plain.trim_end_matches(|c: char| c.is_ascii_digit());
    match TRANSLATIONS.iter().find(|(_, others)| others.contains(&stem)) {
        Some((english, _)) => [english, &plain[stem.len()..]].concat(),
        None => plain,
    }
}

/// The position of the heading that stands for the earliest of `names`. One that is written in
/// English wins over its translation.
pub fn find_heading<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    names: &[&str],
) -> Option<usize> {
    let ranked = headings.into_iter().enumerate().filter_map(|(at, heading)| {
        let name = heading_name(heading);
        let rank = names.iter().position(|&known| known == name)?;
        Some((rank, !heading.trim().eq_ignore_ascii_case(&name), at))
    });
    ranked.min().map(|(.., at)| at)
}
