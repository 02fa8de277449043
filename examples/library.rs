//! The engine as a library, with no server: `cargo run --no-default-features --example library`.

use rungs::{
    Attempt, CheckOptions, Dictionary, Engine, Output, PuzzleOptions, Rules, SolveOptions,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::new(Dictionary::english());

    let rules = Rules::default().max_rarity(35).skip_hidden(true);
    let everyday = SolveOptions::from(Output::AllLadders).rules(rules);
    let answer = engine.solve("cold", "warm", &everyday)?;
    println!("{} ladders of {} words:", answer.ladder_count, answer.length);
    for ladder in &answer.ladders {
        println!("  {}", ladder.join(" "));
    }

    let engine = Engine::new(Dictionary::english_games());
    let wanted = PuzzleOptions::default().word_length(4..=4).steps(5..=5);
    let puzzle = engine.generate(1, &wanted)?.next().ok_or("no puzzle qualifies")??;
    println!("Turn {} into {} in {} steps.", puzzle.begin, puzzle.end, puzzle.steps);

    // A player who always takes the hint.
    let mut attempt = Attempt::new(&puzzle.begin, &puzzle.end, [&puzzle.begin]);
    loop {
        let review = engine.check(attempt.clone(), &CheckOptions::default())?;
        println!("{}: {:?}", attempt.words.join(" "), review.verdict);
        let Some(hint) = review.hint else { return Ok(()) };
        println!("Try {}. Steps that way: {}.", hint.word, hint.steps);
        attempt.words.push(hint.word);
    }
}
