//! Solve's answers in each format. A path set is written as its parts come,
//! and the bytes do not depend on where the parts were cut.

use std::sync::mpsc;

use clap::ValueEnum;
use rungs_core::engine::columns::{self, Field};
use rungs_core::engine::{Output, PackedAnswer, PackedAnswers, QueryBatch, SolveOptions};
use rungs_core::graph::Moves;

use super::buffer::flush;
use super::dot::Dot;
use super::{KeptRow, Records, Text};
use crate::cli::{CliError, console};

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

/// Where the next part stands among all of a run's answers.
#[derive(Clone, Copy, Default)]
struct Cursor {
    index: u64,
    /// An earlier part of this answer has been written.
    is_open: bool,
}

pub struct AnswerPrinter {
    writer: Writer,
    output: Output,
    column_count: usize,
    cursor: Cursor,
    truncated: u64,
}

impl AnswerPrinter {
    pub fn new(format: AnswerFormat, options: &SolveOptions) -> Self {
        let output = options.output;
        let mut columns = columns::answer_columns(output);
        // In CSV each ladder has a row.
        if let (AnswerFormat::Csv, Output::AllLadders | Output::CommonLadders, Some(last)) =
            (format, output, columns.last_mut())
        {
            *last = columns::LADDER;
        }
        let writer = match format {
            AnswerFormat::Text => Writer::Text(Text::new()),
            AnswerFormat::Jsonl => Writer::Records(Records::jsonl(&columns)),
            AnswerFormat::Csv => Writer::Records(Records::csv(&columns)),
            AnswerFormat::Dot => Writer::Dot(Dot::new(Moves::of(&options.rules))),
        };
        Self {
            writer,
            output,
            column_count: columns.len(),
            cursor: Cursor::default(),
            truncated: 0,
        }
    }

    /// Copies these rows' other columns after their answers, in a format that has columns.
    pub fn keep(&mut self, rows: Option<mpsc::Receiver<KeptRow>>) {
        if let Writer::Records(records) = &mut self.writer {
            records.keep(rows);
        }
    }

    pub fn print(&mut self, batch: &QueryBatch, parts: &PackedAnswers) -> Result<(), CliError> {
        let first = self.cursor.index;
        for answer in parts.iter() {
            let ends = batch.get(answer.head.index as usize);
            let part = PartToPrint { answer, ends, output: self.output, cursor: self.cursor };
            match &mut self.writer {
                Writer::Text(text) => part.write_text(text),
                Writer::Records(records) => part.write_records(records, self.column_count),
                Writer::Dot(dot) => dot.add(ends, answer.lists, self.output == Output::Levels),
            }
            self.cursor = Cursor {
                index: self.cursor.index + u64::from(!answer.continues),
                is_open: answer.continues,
            };
            self.truncated += u64::from(answer.head.truncated);
        }
        console::advance((self.cursor.index - first) as usize);
        // A CSV header is complete only once it has the first row's other columns.
        if parts.is_empty() { Ok(()) } else { self.flush() }
    }

    /// Adds a line of text with a ladder of common words, for a pair whose last line had a rare one.
    pub fn add_common(&mut self, ladder: &[String]) {
        if let (Writer::Text(text), [begin, .., end]) = (&mut self.writer, ladder) {
            text.pair(begin, end).count(ladder.len() as u64 - 1, "step");
            text.put(" in common words: ").ladder(ladder).put("\n");
        }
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
struct PartToPrint<'a> {
    answer: PackedAnswer<'a>,
    ends: [&'a str; 2],
    output: Output,
    cursor: Cursor,
}

impl PartToPrint<'_> {
    fn lists_ladders(&self) -> bool {
        matches!(self.output, Output::AllLadders | Output::CommonLadders | Output::LaddersInRange)
    }

    fn write_text(&self, text: &mut Text) {
        let Self { answer: PackedAnswer { head, continues, lists }, ends: [begin, end], .. } =
            *self;
        if !self.cursor.is_open {
            text.pair(begin, end);
            match head.length {
                Ok(_) => self.summarise(text.count(head.steps().unwrap_or(0), "step")),
                Err(cause) => text.no_ladder(cause, begin, end),
            }
            .put("\n");
        }
        if self.output == Output::Levels {
            for (steps, words) in (0u32..).zip(lists.lines()) {
                let line = text.put("  ").number(steps).put(":");
                words.split(' ').fold(line, |line, word| line.put(" ").word(word)).put("\n");
            }
        }
        if self.lists_ladders() {
            for ladder in lists.lines() {
                text.put("  ").ladder(ladder.split(' ')).put("\n");
            }
            if head.truncated && !continues {
                text.put("  (and more, past --max-ladders)\n");
            }
        }
    }

    /// The rest of an answer's first line.
    fn summarise<'t>(&self, text: &'t mut Text) -> &'t mut Text {
        let (head, ladder) = (self.answer.head, self.answer.first_ladder());
        let (words, steps) = (ladder.split_terminator(' '), || ladder.matches(' ').count() as u64);
        match self.output {
            Output::Length => text.put(", length ").number(head.length.unwrap_or(0)),
            Output::FirstLadder | Output::CommonestLadder => text.put(": ").ladder(words),
            Output::Count | Output::AllLadders | Output::Levels => {
                text.put(", ").count(head.ladder_count, "ladder")
            }
            Output::CommonLadders if ladder.is_empty() => text.put(" at par, and no common ladder"),
            Output::CommonLadders => {
                text.put(" at par, ").count(head.ladder_count, "common ladder").put(" of ");
                text.count(steps(), "step")
            }
            Output::LaddersInRange if ladder.is_empty() => {
                text.put(" at par, and no ladder in range")
            }
            Output::LaddersInRange => text.put(" at par"),
            _ => {
                text.put(" at par, least cost ").number(head.cost).put(" in ");
                text.count(steps(), "step").put(": ").ladder(words)
            }
        }
    }

    #[inline]
    fn write_records(&self, records: &mut Records, column_count: usize) {
        let mut fields = columns::answer(self.output, self.cursor.index, self.ends, self.answer);
        let (fields, last) = (&mut fields[..column_count], column_count - 1);
        if !self.lists_ladders() {
            return records.write(fields);
        }
        let (PackedAnswer { continues, lists, .. }, is_first) = (self.answer, !self.cursor.is_open);
        if records.is_json() {
            if is_first {
                records.open_array(&fields[..last]);
            }
            records.extend_array(is_first, lists);
            if !continues {
                records.close_array();
            }
            return;
        }
        if is_first && lists.is_empty() {
            records.write(fields);
        }
        for ladder in lists.lines() {
            fields[last] = Field::SpacedWords(ladder);
            records.write(fields);
        }
    }
}
