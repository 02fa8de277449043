//! Solve's answers in each format. A path set is written as its pieces come,
//! and the bytes do not depend on where the pieces were cut.

use clap::ValueEnum;

use super::{Field, Records, Text, dot::Dot, flush, outcome_name};
use crate::{
    cli::{CliError, console},
    client::QueryBatch,
    proto::{Answer, Outcome, Output},
};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum AnswerFormat {
    Text,
    Jsonl,
    Csv,
    Dot,
}

enum Writer {
    Text(Text),
    Records(Records),
    Dot(Dot),
}

/// Where the next piece stands among all of a run's answers.
#[derive(Clone, Copy, Default)]
struct Place {
    index: u64,
    /// Ladders of this answer that are already written.
    ladders: u64,
}

pub struct AnswerPrinter {
    writer: Writer,
    output: Output,
    place: Place,
    truncated: u64,
}

impl AnswerPrinter {
    pub fn new(format: AnswerFormat, output: Output) -> Self {
        let mut columns = vec!["index", "begin", "end", "outcome", "length", "steps"];
        columns.extend(match (output, format) {
            (Output::Unspecified | Output::Length, _) => &[][..],
            (Output::Count, _) => &["ladder_count"],
            (Output::FirstLadder | Output::CommonestLadder, _) => &["ladder"],
            (Output::AllLadders, AnswerFormat::Jsonl) => &["ladder_count", "truncated", "ladders"],
            (Output::AllLadders, _) => &["ladder_count", "truncated", "ladder"],
        });
        let writer = match format {
            AnswerFormat::Text => Writer::Text(Text::new()),
            AnswerFormat::Jsonl => Writer::Records(Records::jsonl(&columns)),
            AnswerFormat::Csv => Writer::Records(Records::csv(&columns)),
            AnswerFormat::Dot => Writer::Dot(Dot::new()),
        };
        Self { writer, output, place: Place::default(), truncated: 0 }
    }

    pub fn print(&mut self, batch: &QueryBatch, answers: &[Answer]) -> Result<(), CliError> {
        let first = self.place.index;
        for answer in answers {
            let ends = batch.get(answer.index as usize);
            let piece = Piece { answer, ends, output: self.output, place: self.place };
            match &mut self.writer {
                Writer::Text(text) => piece.write_text(text),
                Writer::Records(records) => piece.write_records(records),
                Writer::Dot(dot) => dot.add(ends, &answer.ladders),
            }
            if answer.continues {
                self.place.ladders += answer.ladders.len() as u64;
            } else {
                self.place = Place { index: self.place.index + 1, ladders: 0 };
                self.truncated += u64::from(answer.truncated);
            }
        }
        console::advance((self.place.index - first) as usize);
        self.flush()
    }

    pub fn finish(mut self) -> Result<(), CliError> {
        if let Writer::Dot(dot) = &mut self.writer {
            dot.close();
            // The other formats say so themselves.
            if self.truncated > 0 {
                console::say("some ladders are not drawn; raise --max-ladders to see them all");
            }
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<(), CliError> {
        flush(match &mut self.writer {
            Writer::Text(text) => &mut text.out,
            Writer::Records(records) => &mut records.out,
            Writer::Dot(dot) => &mut dot.out,
        })
    }
}

/// An answer, or a part of one that is continued.
struct Piece<'a> {
    answer: &'a Answer,
    ends: [&'a str; 2],
    output: Output,
    place: Place,
}

impl Piece<'_> {
    fn steps(&self) -> Option<u32> {
        self.answer.length.checked_sub(1)
    }

    fn first_ladder(&self) -> &[String] {
        self.answer.ladders.first().map_or(&[], |ladder| &ladder.words)
    }

    fn write_text(&self, text: &mut Text) {
        let Self { answer, ends: [begin, end], .. } = *self;
        if self.place.ladders == 0 {
            text.pair(begin, end);
            let steps = self.steps().unwrap_or(0);
            match self.output {
                _ if answer.outcome() != Outcome::Found => {
                    text.no_ladder(answer.outcome(), begin, end)
                }
                Output::Unspecified | Output::Length => {
                    text.count(steps, "step").put(", length ").number(answer.length)
                }
                Output::FirstLadder | Output::CommonestLadder => {
                    text.count(steps, "step").put(": ").ladder(self.first_ladder())
                }
                Output::Count | Output::AllLadders => {
                    text.count(steps, "step").put(", ").count(answer.ladder_count, "ladder")
                }
            }
            .put("\n");
        }
        if self.output == Output::AllLadders {
            for ladder in &answer.ladders {
                text.put("  ").ladder(&ladder.words).put("\n");
            }
            if answer.truncated && !answer.continues {
                text.put("  (and more, past --max-ladders)\n");
            }
        }
    }

    fn write_records(&self, records: &mut Records) {
        let answer = self.answer;
        let mut fields = [
            Field::Number(self.place.index),
            Field::Text(self.ends[0]),
            Field::Text(self.ends[1]),
            Field::Text(outcome_name(answer.outcome())),
            answer.length.into(),
            self.steps().into(),
            Field::Number(answer.ladder_count),
            Field::Flag(answer.truncated),
            Field::Missing,
        ];
        match self.output {
            Output::Unspecified | Output::Length => records.write(&fields[..6]),
            Output::Count => records.write(&fields[..7]),
            Output::FirstLadder | Output::CommonestLadder => {
                fields[6] = Field::Words(self.first_ladder());
                records.write(&fields[..7]);
            }
            Output::AllLadders if records.is_json() => {
                if self.place.ladders == 0 {
                    records.open_array(&fields[..8]);
                }
                for (number, ladder) in (self.place.ladders..).zip(&answer.ladders) {
                    records.extend_array(number == 0, Field::Words(&ladder.words));
                }
                if !answer.continues {
                    records.close_array();
                }
            }
            Output::AllLadders => {
                if self.place.ladders == 0 && answer.ladders.is_empty() {
                    records.write(&fields);
                }
                for ladder in &answer.ladders {
                    fields[8] = Field::Words(&ladder.words);
                    records.write(&fields);
                }
            }
        }
    }
}
