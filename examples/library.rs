//! The solver as a library, with no server: `cargo run --example library`.

use rungs::{Dictionary, Rules, Solver};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rules = Rules::default();
    rules.max_rarity = Some(35);
    rules.skip_hidden = true;
    let solver = Solver::new(Dictionary::english(), &rules);

    let ladders = solver.ladders("cold", "warm")?;
    println!("{} ladders of {} words:", ladders.count(), ladders.length());
    for ladder in ladders.iter() {
        println!("  {}", ladder.join(" "));
    }
    println!("The commonest: {}", ladders.commonest().join(" "));

    // An index changes no answer, and pays off from a few thousand queries.
    solver.index(4);
    let queries = [("head", "tail"), ("love", "hate"), ("cold", "warmer")];
    for ((begin, end), length) in queries.iter().zip(solver.lengths(&queries)) {
        match length {
            Ok(length) => println!("{begin} to {end}: {length} words"),
            Err(cause) => println!("{begin} to {end}: {cause}"),
        }
    }
    Ok(())
}
