//! Registers a word list, then prints every shortest ladder for each pair of words on stdin.
//!
//!     echo cold warm | cargo run --example client -- 127.0.0.1:50051 words.txt

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs, io, mem};

// These stubs are no part of the crate's API. In a program of your own, compile `proto/` with
// tonic-prost-build.
use rungs::proto::dictionary_service_client::DictionaryServiceClient;
use rungs::proto::solver_service_client::SolverServiceClient;
use rungs::proto::{Answer, Output, Query, RegisterDictionaryRequest, SolveRequest};
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

/// Keeps a request well under 4 MiB, however long its words are.
const BATCH_SIZE: usize = 5_000;
const MAX_LADDERS: u32 = 100_000;
const JOB_TIME: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_millis(500);

struct Job {
    channel: Channel,
    deadline: Instant,
    words: Vec<String>,
    /// The id of the registered words, which means the same on every replica.
    dictionary: Option<String>,
    queries: Vec<Query>,
    answered: usize,
}

impl Job {
    async fn run(&mut self) -> Result<(), Status> {
        loop {
            match self.solve_the_rest().await {
                Err(status) if can_resume(&status) => {
                    eprintln!("resuming after {} answers: {}", self.answered, status.message());
                    tokio::time::sleep(PAUSE).await;
                }
                result => return result,
            }
        }
    }

    /// An answer depends only on the id and the query, so a new call can carry on.
    async fn solve_the_rest(&mut self) -> Result<(), Status> {
        let dictionary = self.register().await?;
        let batches =
            self.queries[self.answered..].chunks(BATCH_SIZE).map(|queries| SolveRequest {
                dictionary: dictionary.clone(),
                queries: queries.to_vec(),
                output: Output::AllLadders.into(),
                max_ladders: MAX_LADDERS,
                ..Default::default()
            });
        // tonic sends the batches from a task of its own, while this one reads.
        let request = self.request(tokio_stream::iter(Vec::from_iter(batches)));
        let mut solver = SolverServiceClient::new(self.channel.clone());
        let mut responses = solver.solve(request).await?.into_inner();
        let mut ladders = Vec::new();
        while let Some(response) = responses.message().await? {
            for mut part in response.answers {
                ladders.append(&mut part.ladders);
                if !part.continues {
                    let whole = Answer { ladders: mem::take(&mut ladders), ..part };
                    print_answer(&self.queries[self.answered], &whole);
                    self.answered += 1;
                }
            }
        }
        if self.answered < self.queries.len() {
            return Err(Status::unavailable("the stream ended early"));
        }
        Ok(())
    }

    async fn register(&mut self) -> Result<String, Status> {
        if let Some(id) = &self.dictionary {
            return Ok(id.clone());
        }
        let parts = self
            .words
            .chunks(BATCH_SIZE)
            .map(|words| RegisterDictionaryRequest { words: words.to_vec(), ..Default::default() })
            .chain([RegisterDictionaryRequest { last: true, ..Default::default() }]);
        let request = self.request(tokio_stream::iter(Vec::from_iter(parts)));
        let mut dictionaries = DictionaryServiceClient::new(self.channel.clone());
        let response = dictionaries.register_dictionary(request).await?.into_inner();
        Ok(self.dictionary.insert(response.dictionary.unwrap_or_default().id).clone())
    }

    /// Tells the server the deadline, so that it stops working when nobody waits.
    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.set_timeout(self.deadline.saturating_duration_since(Instant::now()));
        request
    }
}

/// A cut stream gets one of several codes, but never the details that rungs gives an error.
fn can_resume(status: &Status) -> bool {
    match status.code() {
        Code::Unavailable => true,
        Code::Cancelled | Code::Internal | Code::Unknown => status.details().is_empty(),
        _ => false,
    }
}

fn print_answer(query: &Query, answer: &Answer) {
    let outcome = answer.outcome().as_str_name();
    print!("{}\t{}\t{outcome}\t{}", query.begin, query.end, answer.ladder_count);
    for ladder in &answer.ladders {
        print!("\t{}", ladder.words.join(" "));
    }
    println!();
}

fn parse_query(line: &str) -> Result<Query, &'static str> {
    let (begin, end) = line.split_once(char::is_whitespace).ok_or("a line needs two words")?;
    Ok(Query { begin: begin.into(), end: end.into() })
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, address, words] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: client HOST:PORT WORDS_FILE < PAIRS".into());
    };
    let mut job = Job {
        channel: Channel::from_shared(format!("http://{address}"))?.connect_lazy(),
        deadline: Instant::now() + JOB_TIME,
        words: fs::read_to_string(words)?.split_whitespace().map(String::from).collect(),
        dictionary: None,
        queries: io::read_to_string(io::stdin())?
            .lines()
            .map(parse_query)
            .collect::<Result<_, _>>()?,
        answered: 0,
    };
    // A server that has gone silent cannot enforce the deadline, so keep it here too.
    Ok(tokio::time::timeout(JOB_TIME, job.run()).await??)
}
