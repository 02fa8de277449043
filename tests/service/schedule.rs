//! Schedule over a socket. The core's tests have the rules by which days are filled.

use rungs::client::ClientOptions;
use rungs::proto::misfit::Kind;
use rungs::proto::*;
use rungs::{Engine, Level, PuzzleOptions, ScheduleOptions};
use test_support::server::Server;
use test_support::shapes;

use crate::calls::*;

async fn days(
    client: &Client,
    request: ScheduleRequest,
) -> Result<Vec<ScheduledDay>, tonic::Status> {
    let (responses, ending) = drain(client.puzzles().schedule(request).await?.into_inner()).await;
    ending.map(|()| responses.into_iter().flat_map(|response| response.days).collect())
}

fn kept(date: &str, begin: &str, end: &str, steps: Option<u32>) -> DatedPair {
    DatedPair {
        date: date.into(),
        begin: begin.into(),
        end: end.into(),
        steps,
        ..Default::default()
    }
}

async fn on_cube(client: &Client) -> ScheduleRequest {
    let puzzles = Some(GenerateRequest {
        dictionary: client.register("", &shapes::cube(6)).await,
        ..Default::default()
    });
    ScheduleRequest {
        puzzles,
        start: "2028-02-27".into(),
        days: 5,
        rest_days: Some(0),
        ..Default::default()
    }
}

#[tokio::test]
async fn each_date_says_how_it_stands_to_the_earlier_schedule() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let keep = vec![
        kept("2028-02-27", "aaaaaa", "ZZZZZZ", None),
        kept("2028-02-28", "aaaaaa", "aaabbb", Some(3)),
        kept("2028-02-29", "bbbbbb", "aaaaab", Some(4)),
        kept("2028-03-01", "aaaaaa", "aaaaab", None),
    ];
    let (pattern, frozen_before) = (vec![PuzzleLevel::Easy.into()], "2028-02-28".into());
    let days =
        days(&client, ScheduleRequest { keep, pattern, frozen_before, ..on_cube(&client).await })
            .await
            .unwrap();
    assert_eq!(
        Vec::from_iter(days.iter().map(|day| (&day.date[..], day.change(), &day.reason[..]))),
        [
            ("2028-02-27", Change::Rerated, "the end word is not listed"),
            ("2028-02-28", Change::Kept, ""),
            (
                "2028-02-29",
                Change::Rerated,
                "its par is no longer 4; the day asks for a puzzle that is easy"
            ),
            ("2028-03-01", Change::Replaced, "its par, 1, is outside the range asked for"),
            ("2028-03-02", Change::New, ""),
        ]
    );
    let ends_only = days[0].puzzle.clone().unwrap();
    assert_eq!((&ends_only.end[..], ends_only.steps, ends_only.level), ("zzzzzz", 0, 0));
    assert_eq!(days[2].misfits[0].kind, Some(Kind::ParMovedFrom(4)));
    let levels = days[1..].iter().map(|day| day.puzzle.as_ref().unwrap().level());
    assert!(levels.eq([
        PuzzleLevel::Easy,
        PuzzleLevel::Medium,
        PuzzleLevel::Easy,
        PuzzleLevel::Easy
    ]));
}

#[tokio::test]
async fn days_that_are_sent_back_are_records() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let mut request = on_cube(&client).await;
    request.pattern = [PuzzleLevel::Medium, PuzzleLevel::Hard].map(Into::into).into();
    let first = days(&client, request.clone()).await.unwrap();
    assert_eq!(first[1].gap(), Gap::NoneQualifies);
    assert_eq!(first[1].reason, "it has no puzzle, since none passes the filters");

    let ladder = first[2].puzzle.clone().unwrap().ladder.unwrap();
    let gone = [&first[0].puzzle.as_ref().unwrap().begin, &ladder.words[2]];
    let words = Vec::from_iter(shapes::cube(6).into_iter().filter(|word| !gone.contains(&word)));
    let edited = client.register("", &words).await;
    request.puzzles.get_or_insert_default().dictionary = edited.clone();
    request.frozen_before = first[2].date.clone();
    let record = |ScheduledDay { date, puzzle, dictionary_id, retired_pairs, .. }| DatedPair {
        date,
        puzzle,
        dictionary_id,
        retired_pairs,
        ..Default::default()
    };
    request.keep = first.iter().cloned().map(record).collect();
    let mended = days(&client, request).await.unwrap();
    assert_eq!(mended[0], ScheduledDay { change: Change::Kept.into(), ..first[0].clone() });
    assert_eq!((mended[1].change(), mended[1].gap()), (Change::New, Gap::Frozen));
    assert_eq!(mended[2].misfits[0].kind, Some(Kind::LadderMovedFrom(ladder)));
    assert_eq!((mended[2].change(), &mended[2].dictionary_id), (Change::Rerated, &edited));
}

#[tokio::test]
async fn a_wrong_request_names_its_field() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let sound = on_cube(&client).await;
    type Spoil = fn(&mut ScheduleRequest);
    let cases: [(&str, Spoil); 12] = [
        ("start", |r| r.start = "27-02-28".into()),
        ("days", |r| r.days = 100_001),
        ("days", |r| r.start = "9999-12-30".into()),
        ("pattern", |r| r.pattern = vec![0]),
        ("frozen_before", |r| r.frozen_before = "2027-02-30".into()),
        ("keep[0].date", |r| r.keep = vec![kept("", "a", "b", None)]),
        ("keep[1].date", |r| {
            r.keep = ["b", "c"].map(|end| kept("2028-01-01", "a", end, None)).into()
        }),
        ("keep[0]", |r| {
            r.keep = vec![DatedPair {
                dictionary_id: "daily".into(),
                ..kept("2028-01-01", "a", "b", None)
            }]
        }),
        ("keep[0].puzzle", |r| {
            r.keep = vec![DatedPair {
                puzzle: Some(Puzzle::default()),
                ..kept("2028-01-01", "", "", None)
            }]
        }),
        ("keep[0].date", |r| {
            let puzzle = Some(Puzzle { begin: "a".into(), end: "c".into(), ..Default::default() });
            r.keep = vec![DatedPair { puzzle, ..kept("2028-01-01", "a", "b", None) }]
        }),
        ("skip", |r| r.puzzles.get_or_insert_default().skip = 1),
        ("balance", |r| r.puzzles.get_or_insert_default().set_balance(Balance::Level)),
    ];
    for (field, spoil) in cases {
        let mut request = sound.clone();
        spoil(&mut request);
        assert_eq!(invalid_field(days(&client, request).await), field);
    }
}

#[tokio::test]
async fn the_client_gives_the_engines_days_over_many_messages() {
    let server = Server::start(&[]);
    let engine = Engine::new(rungs::Dictionary::from_words(shapes::cube(7)).unwrap());
    let client =
        rungs::client::Client::connect(&server.address, &ClientOptions::default()).await.unwrap();
    let id = client.register(engine.dictionary().clone(), None, false).await.unwrap().id;
    let puzzles = PuzzleOptions::default().shard((1, 2)).positions(..7000);
    let mut options = ScheduleOptions::default()
        .puzzles(puzzles)
        .pattern([Level::Easy, Level::Medium])
        .rest_days(9);
    let earlier = engine.schedule(400, &options).unwrap().into_iter().flat_map(|day| day.puzzle);
    options = options
        .keep((-101..).zip(earlier.map(|p| (p.begin, p.end))))
        .kept_steps([(3, 1)])
        .frozen_before(50);
    options.puzzles = options.puzzles.steps(..=5).exclude_endpoints(["aaaaaaa"]);
    options.keep.insert(7, ("aaaaaab".into(), "c".into()));
    options.rest_days = 20;
    assert_eq!(
        client.schedule(&id, 1500, &options).await.unwrap(),
        engine.schedule(1500, &options).unwrap()
    );
}
