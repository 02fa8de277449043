//! Lines with any line end, in bounded memory.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read},
    mem,
};

use super::RowFault;

/// Holds a ladder of many thousand steps, and still fits in a request.
pub const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Line {
    /// From 1.
    pub number: u64,
    /// Without its line end. Empty if there is a fault.
    pub text: String,
    pub fault: Option<RowFault>,
}

pub enum Step {
    Line,
    /// All that has arrived is read, so the next step may wait for a pipe.
    Drained,
    End,
}

pub struct Lines<R> {
    reader: BufReader<R>,
    /// The line so far, cut one byte past the limit.
    partial: Vec<u8>,
    returned: VecDeque<Line>,
    count: u64,
    bytes_read: u64,
    after_carriage_return: bool,
    told_drained: bool,
    /// A terminal can be read again after its end, and would then wait.
    ended: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(256 << 10, reader),
            partial: Vec::new(),
            returned: VecDeque::new(),
            count: 0,
            bytes_read: 0,
            after_carriage_return: false,
            told_drained: false,
            ended: false,
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Reads the next line into `line`, reusing its memory.
    pub fn step(&mut self, line: &mut Line) -> io::Result<Step> {
        if let Some(returned) = self.returned.pop_front() {
            *line = returned;
            return Ok(Step::Line);
        }
        while !self.ended {
            if self.reader.buffer().is_empty() && !mem::replace(&mut self.told_drained, true) {
                return Ok(Step::Drained);
            }
            let chunk = match self.reader.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            self.told_drained = false;
            self.ended = chunk.is_empty();
            let start = usize::from(self.after_carriage_return && chunk.first() == Some(&b'\n'));
            let rest = &chunk[start..];
            let end = rest.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let text = &rest[..end.unwrap_or(rest.len())];
            let room = MAX_LINE_BYTES + 1 - self.partial.len();
            self.partial.extend_from_slice(&text[..text.len().min(room)]);
            self.after_carriage_return = end.is_some_and(|end| rest[end] == b'\r');
            let used = start + text.len() + usize::from(end.is_some());
            self.reader.consume(used);
            self.bytes_read += used as u64;
            if end.is_some() || (self.ended && !self.partial.is_empty()) {
                self.finish(line);
                return Ok(Step::Line);
            }
        }
        Ok(Step::End)
    }

    /// The next line, however long it takes to come.
    pub fn wait(&mut self) -> io::Result<Option<Line>> {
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
        self.count += 1;
        line.number = self.count;
        line.fault = None;
        if bytes.len() > MAX_LINE_BYTES {
            line.fault = Some(RowFault::TooLong);
            return;
        }
        match String::from_utf8(bytes) {
            // UTF-16 without its mark is often valid UTF-8, but full of NULs.
            Ok(text) if !text.as_bytes().contains(&0) => line.text = text,
            _ => line.fault = Some(RowFault::Encoding),
        }
        // Files that were joined end to end keep their byte order marks.
        if line.text.starts_with('\u{feff}') {
            line.text.remove(0);
        }
    }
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
    use super::*;

    fn read(reader: impl Read) -> Vec<(u64, String, Option<RowFault>)> {
        let mut lines = Lines::new(reader);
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
        let giant = io::repeat(b'x').take(8 * MAX_LINE_BYTES as u64);
        let mut lines = Lines::new(giant.chain(&b"\nnext"[..]));
        let mut line = Line::default();
        while !matches!(lines.step(&mut line).unwrap(), Step::Line) {
            assert!(lines.partial.len() <= MAX_LINE_BYTES + 1);
        }
        assert_eq!(line.fault, Some(RowFault::TooLong));
        assert_eq!(lines.wait().unwrap().unwrap().text, "next");
    }
}
