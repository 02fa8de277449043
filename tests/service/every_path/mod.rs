//! Every result through every caller and format, against the oracle, wherever it is cut.
//!
//! `RUNGS_PIECE_SIZE` caps every size at which input and results are cut. A process reads it once,
//! so the test runs its own binary again for each size.

mod answers;
mod formats;
mod puzzles;

use std::env;
use std::fmt::Debug;
use std::process::{Command, Stdio};

use fastrand::Rng;
use prost::Message;
use prost_reflect::DynamicMessage;
use rungs::{Endpoints, Engine, Output, Rules, SolveOptions, client, proto};
use serde_json::json;
use test_support::desk::Desk;
use test_support::oracle::{Language, Words};
use test_support::server::Server;
use test_support::{PIECE_SIZE, dictionary_of, shapes};

use crate::calls::{Client, batch, join_parts};
use crate::columns::{packed, unpack};
use crate::http_calls::over_grpc;
use crate::web::{ANY_PORT, FORMS, Web, rpcs};

type Pair = (String, String);

/// 1 cuts everywhere, and the others at positions that shift from row to row.
const PIECE_SIZES: [u64; 4] = [1, 3, 17, 61];
const COMMON_RARITY: u32 = 2;

#[tokio::test]
async fn results_agree_with_the_oracle_wherever_they_are_cut() {
    let size = env::var(PIECE_SIZE).ok().map(|size| size.parse().unwrap());
    let seed = size.unwrap_or(0);
    let random = &mut Rng::with_seed(seed);
    // Words of a to z take shorter ways through readers and encoders.
    let language = Language::of(if matches!(seed, 3 | 61) { "abcyz" } else { "aé語𐐨z" }, 2..=3);
    let words = Words::from_iter(
        (0..90).map(|_| (language.word(random), (random.u32(..4), random.u8(..9) == 0))),
    );
    let rules = match seed {
        3 => Rules::default().insert_delete(true).endpoints(Endpoints::Any),
        17 => Rules::default().anagram(true).skip_hidden(true).endpoints(Endpoints::BothListed),
        61 => Rules::default().banned_words(words.keys().step_by(9)),
        _ => Rules::default(),
    };
    let long_words = Vec::from_iter(words.keys().filter(|word| word.chars().count() == 3));
    let mut end = || match random.u8(..6) {
        0 => language.word(random),
        _ => long_words[random.usize(..long_words.len())].clone(),
    };
    let mut pairs = Vec::from_iter((0..30).map(|_| (end(), end())));
    pairs.push((long_words[1].clone(), long_words[1].clone()));

    let callers = Callers::start(words, rules).await;
    for (output, _) in answers::OUTPUTS {
        let options = SolveOptions::from(output).max_ladders(4).steps(2..=3).step_cost(1);
        answers::assert_answers(&callers, &pairs, 1, options).await;
    }
    puzzles::assert_puzzles(&callers, seed).await;
    puzzles::assert_ratings(&callers, &pairs).await;
    puzzles::assert_reviews(&callers, &language, random).await;

    if size.is_none() {
        let name = "every_path::results_agree_with_the_oracle_wherever_they_are_cut";
        let runs = PIECE_SIZES.map(|size| {
            let mut again = Command::new(env::current_exe().unwrap());
            again.args(["--exact", name]).env(PIECE_SIZE, size.to_string());
            again.stdout(Stdio::piped()).spawn().unwrap()
        });
        let reports = runs.map(|run| run.wait_with_output().unwrap().stdout);
        for (size, report) in PIECE_SIZES.iter().zip(reports) {
            let report = String::from_utf8_lossy(&report);
            assert!(report.contains(" 1 passed"), "with {PIECE_SIZE}={size}: {report}");
        }
    }
}

/// One job's ladders fill several buffers of the usual size.
#[tokio::test]
async fn many_long_ladders_stay_with_their_pairs() {
    let chain = Vec::from_iter(shapes::chain(60).into_iter().map(|word| word + &"𐐨".repeat(10)));
    let pairs = Vec::from_iter((0..7).map(|at| (chain[at].clone(), chain[59 - 2 * at].clone())));
    let words = chain.into_iter().map(|word| (word, (0, false))).collect();
    let callers = Callers::start(words, Rules::default()).await;
    for output in [Output::FirstLadder, Output::LaddersInRange] {
        answers::assert_answers(&callers, &pairs, 40, SolveOptions::from(output).steps(1..=64))
            .await;
    }
}

/// The levels of this cube take from one word to 1.3 MiB.
#[tokio::test]
async fn only_a_level_of_over_1_mib_is_cut_between_columns() {
    let words = Vec::from_iter(shapes::cube(15).into_iter().map(|word| word + &"𐐨".repeat(49)));
    let mut levels = vec![Vec::new(); 16];
    words.iter().for_each(|word| levels[word.matches('b').count()].push(word.clone()));
    let pairs = [(&words[0], &words[32_767]), (&words[0], &words[0])];
    let expected = [levels, vec![vec![words[0].clone()]]];
    let listed = words.iter().map(|word| (word.clone(), (0, false))).collect();
    let callers = Callers::start(listed, Rules::default()).await;

    let request = packed(batch(&callers.id, &pairs, proto::Output::Levels));
    for (caller, responses) in callers.stock::<proto::SolveResponse>("Solve", &request).await {
        let parts = unpack(&responses, proto::Output::Levels);
        let steps = Vec::from_iter(parts.iter().flat_map(|part| &part.levels).map(|l| l.steps));
        let cut = steps.windows(2).filter(|two| two[0] == two[1]).map(|two| two[0] as usize);
        let sizes = Vec::from_iter(cut.map(|steps| expected[0][steps].join(" ").len()));
        assert!(
            sizes.len() >= 2 && sizes.iter().all(|&size| size > 1 << 20),
            "{caller}: {sizes:?}"
        );
        assert!(join_parts(parts).iter().map(|answer| &answer.levels).eq(&expected), "{caller}");
    }
    for (caller, client) in &callers.clients {
        let answers = client.solve_many(&callers.id, pairs, &Output::Levels.into()).await.unwrap();
        assert!(answers.iter().map(|answer| &answer.levels).eq(&expected), "{caller}");
    }
}

/// One game, and every way to reach it.
struct Callers {
    words: Words,
    rules: Rules,
    /// The id of `words` on the servers.
    id: String,
    engine: Engine,
    clients: [(&'static str, client::Client); 2],
    servers: [Server; 2],
    /// Holds the dictionary as the file `words`.
    desk: Desk,
}

impl Callers {
    async fn start(words: Words, rules: Rules) -> Self {
        let (desk, dictionary) = (Desk::new(), dictionary_of(&words));
        let mut export = format!("# rungs dictionary format=1 words={}\n", words.len());
        for (word, &(rarity, hidden)) in &words {
            export += &format!("{word}\t{rarity}\t{}\n", u8::from(hidden));
        }
        desk.write("words", export);
        let servers = [(); 2].map(|()| Server::on_store(&desk.path("store"), &ANY_PORT));
        let connect = async |count| {
            let urls = Vec::from_iter(servers[..count].iter().map(Server::url)).join(",");
            client::Client::connect(&urls, &Default::default()).await.unwrap()
        };
        let clients = [("one server", connect(1).await), ("two replicas", connect(2).await)];
        let id = clients[0].1.register(dictionary.clone(), None, false).await.unwrap().id;
        Self { words, rules, id, engine: Engine::new(dictionary), clients, servers, desk }
    }

    /// The responses to one request from a stock gRPC client, as JSON lines, and in each form of Connect.
    async fn stock<R: Message + Default>(
        &self,
        name: &str,
        request: &impl Message,
    ) -> Vec<(String, Vec<R>)> {
        let rpc @ (path, method) = &rpcs().into_iter().find(|rpc| rpc.1.name() == name).unwrap();
        let request = DynamicMessage::decode(method.input(), &request.encode_to_vec()[..]);
        let (request, server) = (json!(request.unwrap()), &self.servers[0]);
        let grpc = over_grpc(&Client::of(server), "", rpc, &request).await.unwrap();
        let web = Web::of(server);
        let mut ways =
            vec![("gRPC".into(), grpc), ("HTTP".into(), web.post(path, &request).await.lines)];
        for form in FORMS {
            let reply = web.call(form, path, std::slice::from_ref(&request)).await;
            ways.push((format!("Connect, {form:?}"), reply.lines));
        }
        let read = |message| {
            DynamicMessage::deserialize(method.output(), message).unwrap().transcode_to().unwrap()
        };
        let results = ways.into_iter().map(|(way, messages): (String, Vec<_>)| {
            (format!("{name} over {way}"), messages.into_iter().map(read).collect())
        });
        results.collect()
    }
}

/// Shows only the first difference, since the whole results are long.
#[track_caller]
fn assert_same<T: PartialEq + Debug>(
    given: impl IntoIterator<Item = T>,
    expected: &[T],
    caller: &str,
) {
    let given = Vec::from_iter(given);
    for at in 0..given.len().max(expected.len()) {
        assert_eq!(given.get(at), expected.get(at), "item {at} from {caller}");
    }
}
