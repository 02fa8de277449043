//! Lines with any line end, in bounded memory.

use std::collections::VecDeque;
use std::mem;
use std::ops::ControlFlow;

use super::source::{MAX_ROW_BYTES, Text};
use crate::message::ReadError;

/// How far down a file its header may stand.
pub const EARLY_ROWS: usize = 20;
/// A line this long may never end, so it fails the whole file and not only its row.
const MAX_SKIPPED_BYTES: usize = 16 << 20;

/// Twice what a server takes by default.
const MAX_ENTRIES: usize = 20_000_000;
pub const TOO_LONG: &str = "it is longer than 1 MiB";
pub const OPEN_QUOTE: &str = "it opens a quote and does not close it";

/// Refuses a file that is held in memory once it has too many lines or entries.
pub fn check_entry_count(count: usize) -> Result<ControlFlow<()>, ReadError> {
    if count > MAX_ENTRIES {
        return Err(ReadError::too_large("20 million lines or entries"));
    }
    Ok(ControlFlow::Continue(()))
}

#[derive(Default)]
pub struct Line {
    /// From 1.
    pub number: u64,
    /// Without its line end. Empty if there is a fault.
    pub text: String,
    pub fault: Option<ReadError>,
}

pub enum Step {
    Line,
    /// All that has arrived is read, so the next step may wait for a pipe.
    Drained,
    End,
}

/// Consecutive whole lines, which any thread can read apart from the rest of their file.
pub struct LineBlock {
    /// Ends with a line feed, unless it is empty.
    pub bytes: Vec<u8>,
    lines_before: u64,
    encoding_fault: ReadError,
}

impl LineBlock {
    pub fn into_lines(self) -> Lines<'static> {
        let Self { bytes, lines_before, encoding_fault } = self;
        Lines { count: lines_before, encoding_fault, ..Lines::new(Text::holding(bytes)) }
    }
}

pub struct Lines<'a> {
    text: Text<'a>,
    encoding_fault: ReadError,
    /// The line so far, cut one byte past the limit.
    partial: Vec<u8>,
    /// The length that `partial` would have, had it not been cut.
    partial_bytes: usize,
    returned: VecDeque<Line>,
    count: u64,
    after_carriage_return: bool,
    told_drained: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self {
            encoding_fault: text.encoding_fault(),
            text,
            partial: Vec::new(),
            partial_bytes: 0,
            returned: VecDeque::new(),
            count: 0,
            after_carriage_return: false,
            told_drained: false,
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.text.bytes_consumed()
    }

    /// What has arrived, if the next line starts there, and that line's number. A caller that can
    /// parse the line in place then calls [`pass`](Self::pass), which saves a copy.
    #[inline]
    pub fn ahead(&mut self) -> (&[u8], u64) {
        if self.after_carriage_return && self.text.arrived().first() == Some(&b'\n') {
            self.text.consume(1);
            self.after_carriage_return = false;
        }
        let is_at_line = self.returned.is_empty() && self.partial.is_empty();
        (if is_at_line { self.text.arrived() } else { &[] }, self.count + 1)
    }

    /// Passes one line of this many bytes, with its line feed.
    #[inline]
    pub fn pass(&mut self, bytes: usize) {
        self.text.consume(bytes);
        (self.count, self.after_carriage_return) = (self.count + 1, false);
    }

    /// An empty block, for this line and those after it.
    pub fn block_from(&self, line: &Line) -> LineBlock {
        let encoding_fault = self.encoding_fault.clone();
        LineBlock { bytes: Vec::new(), lines_before: line.number - 1, encoding_fault }
    }

    /// Moves whole lines that have arrived to a block, within `most` bytes. `choose` is shown them,
    /// and gives the bytes of those that are wanted.
    pub fn fill(&mut self, block: &mut LineBlock, most: usize, choose: impl Fn(&[u8]) -> usize) {
        let ahead = self.ahead().0;
        let ahead = &ahead[..ahead.len().min(most)];
        let Some(last) = ahead.iter().rposition(|&byte| is_line_end(byte)) else { return };
        let taken = &ahead[..choose(&ahead[..=last])];
        let Some(&last) = taken.last() else { return };
        let (bytes, count) = (taken.len(), count_lines(taken));
        block.bytes.extend_from_slice(taken);
        // Or else an empty line that is added next would pass for the rest of this line's end.
        block.bytes.extend((last == b'\r').then_some(b'\n'));
        self.text.consume(bytes);
        (self.count, self.after_carriage_return) = (self.count + count, last == b'\r');
    }

    /// Reads the next line into `line`, reusing its memory.
    pub fn step(&mut self, line: &mut Line) -> Result<Step, ReadError> {
        if let Some(returned) = self.returned.pop_front() {
            *line = returned;
            return Ok(Step::Line);
        }
        loop {
            if self.text.arrived().is_empty() {
                if !mem::replace(&mut self.told_drained, true) {
                    return Ok(Step::Drained);
                }
                if !self.text.read_more()? {
                    if self.partial.is_empty() {
                        return Ok(Step::End);
                    }
                    break;
                }
                self.told_drained = false;
            }
            let chunk = self.text.arrived();
            let start = usize::from(self.after_carriage_return && chunk[0] == b'\n');
            let rest = &chunk[start..];
            let end = rest.iter().position(|&byte| is_line_end(byte));
            let text = &rest[..end.unwrap_or(rest.len())];
            let room = MAX_ROW_BYTES + 1 - self.partial.len();
            self.partial.extend_from_slice(&text[..text.len().min(room)]);
            self.partial_bytes += text.len();
            self.after_carriage_return = end.is_some_and(|end| rest[end] == b'\r');
            self.text.consume(start + text.len() + usize::from(end.is_some()));
            if self.partial_bytes > MAX_SKIPPED_BYTES {
                return Err(ReadError::new(TOO_LONG).on_line(self.count + 1));
            }
            if end.is_some() {
                break;
            }
        }
        self.finish(line);
        Ok(Step::Line)
    }

    /// Visits every line, for a file in which one line at fault spoils the whole.
    pub fn each(
        mut self,
        mut visit: impl FnMut(&Line, &mut Self) -> Result<ControlFlow<()>, ReadError>,
    ) -> Result<(), ReadError> {
        let mut line = Line::default();
        loop {
            match self.step(&mut line)? {
                Step::Line => {}
                Step::Drained => continue,
                Step::End => return Ok(()),
            }
            if let Some(fault) = line.fault.take() {
                return Err(fault.on_line(line.number));
            }
            if visit(&line, &mut self)?.is_break() {
                return Ok(());
            }
        }
    }

    /// All the text, with plain line ends.
    pub fn join(self) -> Result<String, ReadError> {
        let mut all = String::new();
        self.each(|line, _| {
            all.push_str(&line.text);
            all.push('\n');
            check_entry_count(line.number as usize)
        })?;
        Ok(all)
    }

    /// The next line, however long it takes to come.
    pub fn wait(&mut self) -> Result<Option<Line>, ReadError> {
        let mut line = Line::default();
        loop {
            match self.step(&mut line)? {
                Step::Line => return Ok(Some(line)),
                Step::Drained => {}
                Step::End => return Ok(None),
            }
        }
    }

    /// Puts back lines that were read to look ahead.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        for line in lines.into_iter().rev() {
            self.returned.push_front(line);
        }
        self.told_drained = false;
    }

    fn finish(&mut self, line: &mut Line) {
        line.text.clear();
        let bytes = mem::replace(&mut self.partial, mem::take(&mut line.text).into_bytes());
        self.partial_bytes = 0;
        self.count += 1;
        line.number = self.count;
        line.fault = None;
        if bytes.len() > MAX_ROW_BYTES {
            line.fault = Some(ReadError::new(TOO_LONG));
            return;
        }
        match String::from_utf8(bytes) {
            // UTF-16 without its mark is often valid UTF-8, but full of NULs.
            Ok(text) if !text.as_bytes().contains(&0) => line.text = text,
            _ => line.fault = Some(self.encoding_fault.clone()),
        }
        // Files that were joined end to end keep their byte order marks.
        if line.text.starts_with('\u{feff}') {
            line.text.remove(0);
        }
    }
}

pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The lines of some text that stops at a line's end.
fn count_lines(text: &[u8]) -> u64 {
    // Sums that fit in a byte let the compiler take many bytes at once.
    const RUN: usize = 192;
    let ends = |(&byte, &next): (&u8, &u8)| (byte == b'\n') | (byte == b'\r') & (next != b'\n');
    let count = |(run, next): (&[u8], &[u8])| {
        u64::from(run.iter().zip(next).fold(0, |sum: u8, pair| sum + u8::from(ends(pair))))
    };
    1 + text.chunks(RUN).zip(text[1..].chunks(RUN)).map(count).sum::<u64>()
}

/// Whether a line is more than a blank, a comment, a Markdown fence or Excel's `sep=`.
pub fn has_content(line: &str) -> bool {
    // A spreadsheet's row may start with an error value, or with the heading `#`.
    const CELLS: [&str; 9] = [",", ";", "\t", "N/A", "DIV/0!", "REF!", "VALUE!", "NAME?", "NUM!"];
    let line = line.trim_start();
    match line.strip_prefix('#') {
        Some(rest) => CELLS.iter().any(|cell| rest.starts_with(cell)),
        None => !line.is_empty() && !["// ", "```", "sep="].iter().any(|s| line.starts_with(s)),
    }
}

/// The trimmed lines of some text that have content.
pub fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| has_content(line)).map(str::trim)
}

#[cfg(test)]
mod tests {
    use std::io::{self, Read};

    use super::*;

    fn read(reader: impl Read) -> Vec<(u64, String, Option<ReadError>)> {
        let mut lines = Lines::new(Text::new(reader, None));
        let lines = std::iter::from_fn(|| lines.wait().unwrap());
        lines.map(|line| (line.number, line.text, line.fault)).collect()
    }

    #[test]
    fn a_line_end_split_between_reads_counts_once() {
        let lines = read(b"a\r".chain(&b"\nb\r"[..]).chain(&b"\rc"[..]));
        let texts: Vec<_> = lines.iter().map(|(number, text, _)| (*number, &text[..])).collect();
        assert_eq!(texts, [(1, "a"), (2, "b"), (3, ""), (4, "c")]);
    }

    #[test]
    fn a_giant_line_is_passed_over_and_not_kept() {
        let giant = io::repeat(b'x').take(8 * MAX_ROW_BYTES as u64);
        let mut lines = Lines::new(Text::new(giant.chain(&b"\nnext"[..]), None));
        let mut line = Line::default();
        while !matches!(lines.step(&mut line).unwrap(), Step::Line) {
            assert!(lines.partial.len() <= MAX_ROW_BYTES + 1);
        }
        assert_eq!(line.fault, Some(ReadError::new(TOO_LONG)));
        assert_eq!(lines.wait().unwrap().unwrap().text, "next");
    }
}
