//! Registers a word list, then prints every shortest ladder for each pair of words on stdin.
//!
//!     echo cold warm | cargo run --example client -- 127.0.0.1:50051 words.txt
//!
//! Several addresses between commas are replicas, which share the work. The client sends queries
//! as columns, and turns the columns that come back into an `Answer` for each.

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use rungs::client::{Client, ClientError, ClientOptions};
use rungs::{Answer, Dictionary, Output, SolveOptions, Unsolvable};

const JOB_TIME: Duration = Duration::from_secs(600);

fn print_answer((begin, end): (&str, &str), answer: &Answer) {
    let outcome = match answer.outcome {
        Ok(()) => "OUTCOME_FOUND".into(),
        Err(Unsolvable::NoLadder) => "OUTCOME_NO_LADDER".into(),
        Err(cause) => cause.to_string(),
    };
    print!("{begin}\t{end}\t{outcome}\t{}", answer.ladder_count);
    for ladder in &answer.ladders {
        print!("\t{}", ladder.join(" "));
    }
    println!();
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, words] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: client HOST:PORT[,...] WORDS_FILE < PAIRS".into());
    };
    let words = fs::read_to_string(words)?;
    let words = Dictionary::from_words(words.split_whitespace()).map_err(|e| e.to_string())?;
    let input = io::read_to_string(io::stdin())?;
    let pairs = input.lines().map(|line| line.split_once(char::is_whitespace));
    let pairs: Vec<_> = pairs.collect::<Option<_>>().ok_or("a line needs two words")?;

    let connection = ClientOptions::default()
        .on_outage(|outage| eprintln!("resuming after a failure: {outage}"));
    let client =
        Client::connect(address, &connection).await?.with_deadline(Instant::now() + JOB_TIME);
    let dictionary = client.register(words, None, false).await?;

    let options = SolveOptions::from(Output::AllLadders).max_ladders(100_000);
    let mut unanswered = pairs.iter().copied();
    let print = |answer| {
        print_answer(unanswered.next().unwrap_or_default(), &answer);
        Ok::<(), ClientError>(())
    };
    Ok(client.solve_each(&dictionary.id, pairs.iter().copied(), &options, print).await?)
}
