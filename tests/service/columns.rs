//! Queries and answers as columns. `every_path` holds each output to the oracle in this form too.

use prost::Message;
use rungs::proto::*;
use rungs::{Engine, SolveOptions};
use test_support::server::Server;
use test_support::shapes;
use tonic::Code;

use crate::calls::*;

/// The same batch, with its queries as columns.
pub fn packed(mut request: SolveRequest) -> SolveRequest {
    let pairs = std::mem::take(&mut request.queries).into_iter().map(<(_, _)>::from);
    let (begins, ends): (Vec<_>, Vec<_>) = pairs.unzip();
    with_columns(&begins.join("\n"), &ends.join("\n"), request)
}

fn with_columns(begins: &str, ends: &str, request: SolveRequest) -> SolveRequest {
    let packed_queries = Some(PackedQueries { begins: begins.into(), ends: ends.into() });
    SolveRequest { packed_queries, ..request }
}

/// One batch's columns as rows, read as the contract describes them.
pub fn unpack(responses: &[SolveResponse], output: Output) -> Vec<Answer> {
    use Output::*;
    let (mut rows, mut steps) = (Vec::new(), 0);
    for response in responses {
        assert!(response.answers.is_empty() && response.encoded_len() <= 4 << 20);
        let columns = response.packed_answers.as_ref().unwrap();
        let count = columns.outcomes.len();
        let used = [
            (columns.lengths.len(), true),
            (
                columns.ladder_counts.len(),
                matches!(output, Count | AllLadders | CommonLadders | Levels),
            ),
            (
                columns.truncated.len(),
                matches!(output, AllLadders | CommonLadders | LaddersInRange),
            ),
            (columns.costs.len(), matches!(output, LeastRarity | LeastLetterDistance)),
            (columns.line_counts.len(), !matches!(output, Length | Count)),
        ];
        assert!(used.iter().all(|&(entries, is_used)| entries == usize::from(is_used) * count));
        let line_feeds = columns.text.matches('\n').count();
        assert_eq!(columns.line_counts.iter().sum::<u32>() as usize, line_feeds);
        let mut lines = columns.text.split_inclusive('\n');
        for at in 0..count {
            let mut row = Answer {
                index: columns.first_index + at as u32,
                outcome: columns.outcomes[at],
                length: columns.lengths[at],
                ladder_count: columns.ladder_counts.get(at).copied().unwrap_or_default(),
                truncated: columns.truncated.get(at).copied().unwrap_or_default(),
                cost: columns.costs.get(at).copied().unwrap_or_default(),
                continues: columns.continues && at + 1 == count,
                ..Default::default()
            };
            let line_count = columns.line_counts.get(at).map_or(0, |&lines| lines as usize);
            for line in lines.by_ref().take(line_count + usize::from(row.continues)) {
                let words = line[..line.len() - 1].split(' ').map(String::from).collect();
                if output == Levels {
                    row.levels.push(Level { steps, words });
                    steps += u32::from(line.ends_with('\n'));
                } else {
                    assert!(line.ends_with('\n'), "a ladder was cut");
                    row.ladders.push(Ladder { words });
                }
            }
            steps *= u32::from(row.continues);
            rows.push(row);
        }
        assert_eq!(lines.next(), None);
    }
    rows
}

#[tokio::test]
async fn odd_words_mean_the_same_in_columns_in_rows_and_in_this_process() {
    let server = Server::start(&[]);
    let (stock, words) = (Client::of(&server), rungs::Dictionary::from_words(COG).unwrap());
    let (id, engine) = (stock.register("", &COG).await, Engine::new(words));
    let ours = rungs::client::Client::connect(&server.address, &Default::default()).await.unwrap();
    let (padded, options) = (" ".repeat(2000) + "hot", SolveOptions::default());
    let odd = ["hot", "", " Hot\r", "h t", "h\rt", "hö語", &padded, "\n", "hot\n", "\nhot", "h\nt"];
    let pairs = Vec::from_iter(odd.iter().flat_map(|&begin| odd.map(|end| (begin, end))));
    let expected = engine.solve_many(pairs.clone(), &options).unwrap();
    assert_eq!(expected.iter().filter(|answer| answer.length == 1).count(), 25);

    assert_eq!(ours.solve_many(&id, pairs.clone(), &options).await.unwrap(), expected);
    for (&pair, expected) in pairs.iter().zip(expected) {
        let expected = [expected];
        assert_eq!(ours.solve_many(&id, [pair], &options).await.unwrap(), expected, "{pair:?}");
        let rows = batch(&id, &[pair], Output::Length);
        assert_eq!(join_parts(stock.once(rows.clone()).await.unwrap()), expected, "{pair:?}");
        if pair != ("", "") && !format!("{}{}", pair.0, pair.1).contains('\n') {
            let response = stock.solver().solve_once(packed(rows)).await.unwrap().into_inner();
            assert_eq!(join_parts(unpack(&[response], Output::Length)), expected, "{pair:?}");
        }
    }
}

#[tokio::test]
async fn each_batch_of_a_stream_is_answered_in_its_own_form_and_a_small_one_in_one_message() {
    let server = Server::start(&["--workers", "3"]);
    let (client, words) = (Client::of(&server), shapes::chain(40));
    let id = client.register("", &words).await;
    let sized = |size| {
        let pairs = Vec::from_iter((0..size).map(|at| (&words[0], &words[at % 40])));
        batch(&id, &pairs, Output::Length)
    };
    let sizes = [100_000, 0, 1, 900];
    let requests = sizes.iter().flat_map(|&size| [packed(sized(size)), sized(1)]);
    let (responses, status) = client.solve(requests.collect()).await;
    status.unwrap();
    let batches = Vec::from_iter(responses.split_inclusive(|response| response.last));
    assert_eq!(batches.len(), 2 * sizes.len());
    for (&[columns, rows], size) in batches.as_chunks().0.iter().zip(sizes) {
        assert!(size > 900 || columns.len() == 1);
        let answers = unpack(columns, Output::Length).into_iter().map(|a| (a.index, a.length));
        assert!(answers.eq((0..size as u32).map(|at| (at, at % 40 + 1))));
        assert_eq!((rows[0].answers.len(), &rows[0].packed_answers), (1, &None));
    }
}

#[tokio::test]
async fn bad_columns_are_refused_with_their_cause() {
    let server = Server::start(&[]);
    let (client, many) = (Client::of(&server), "\n".repeat(100_000));
    let blank = SolveRequest::default;
    for (request, field, cause) in [
        (with_columns("cold\nhead", "warm", blank()), "packed_queries", "have 2 and 1"),
        (with_columns("cold", "warm\n", blank()), "packed_queries", "have 1 and 2"),
        (with_columns("", "\n", blank()), "packed_queries", "have 1 and 2"),
        (with_columns(&many, &many, blank()), "packed_queries", "at most 100000"),
        (with_columns("cold", "warm", cold_to_warm()), "queries", "must be empty"),
        (with_columns("", "", cold_to_warm()), "queries", "must be empty"),
    ] {
        let refused = client.once(request.clone()).await;
        assert!(refused.as_ref().unwrap_err().message().contains(cause), "{refused:?}");
        assert_eq!(invalid_field(refused), field);
        let (responses, status) = client.solve(vec![packed(cold_to_warm()), request]).await;
        assert_eq!((responses.len(), invalid_field(status)), (1, field.into()));
    }
}

#[tokio::test]
async fn a_word_that_is_not_utf8_is_refused_in_either_form() {
    let server = Server::start(&[]);
    for request in [cold_to_warm(), packed(cold_to_warm())] {
        let mut bytes = request.encode_to_vec();
        *bytes.last_chunk_mut::<3>().unwrap().first_mut().unwrap() = 0xff;
        let mut grpc = tonic::client::Grpc::new(Client::of(&server).0);
        grpc.ready().await.unwrap();
        let path = "/rungs.v1.SolverService/SolveOnce".parse().unwrap();
        let codec = tonic_prost::ProstCodec::<_, SolveResponse>::default();
        let request = tonic::Request::new(crate::http_calls::Raw(bytes));
        let refused = grpc.unary(request, path, codec).await;
        assert!(refused.as_ref().unwrap_err().message().contains("UTF-8"), "{refused:?}");
        assert_eq!(invalid_field(refused), "request");
    }
}

#[tokio::test]
async fn ladders_past_4_mib_stream_in_parts_and_do_not_fit_one_message() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let id = client.register("", &shapes::cube(9)).await;
    let request = packed(batch(&id, &[("aaaaaaaaa", "bbbbbbbbb")], Output::AllLadders));
    let request = SolveRequest { max_ladders: 50_000, ..request };
    let (responses, status) = client.solve(vec![request.clone()]).await;
    status.unwrap();
    assert!(responses.iter().all(|response| response.encoded_len() < 200_000));
    let ladders = join_parts(unpack(&responses, Output::AllLadders)).remove(0).ladders;
    assert!(ladders.len() == 50_000 && ladders.is_sorted_by(|a, b| a < b));
    let refused = client.once(request).await;
    assert_eq!(refusal(refused), (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false));
}
