//! A stream of UTF-8 that can be looked into before it is read.

use std::io::{self, Read};

use encoding_rs::Encoding;

use crate::error::{Cause, RowFault};

pub const CHUNK_BYTES: usize = 256 << 10;
/// Holds a ladder of many thousand steps, and still fits in a request.
pub const MAX_ROW_BYTES: usize = 1 << 20;
/// No dictionary holds more text than this.
pub const MAX_HELD_BYTES: u64 = 1 << 30;
pub const TOO_MUCH_TEXT: Cause = Cause::TooLarge("1 GiB of text");

/// Bytes that did not fit the file's encoding are invalid UTF-8 here.
pub struct Text<'a> {
    /// What was left out in making the text, for the user to know.
    pub note: Option<String>,
    reader: Box<dyn Read + 'a>,
    decoded_from: Option<&'static Encoding>,
    buffer: Vec<u8>,
    /// What has arrived and is not yet consumed lies between these.
    start: usize,
    end: usize,
    bytes_read: u64,
    limit: u64,
    /// A terminal can be read again after its end, and would then wait.
    ended: bool,
}

impl<'a> Text<'a> {
    pub fn new(reader: impl Read + 'a, decoded_from: Option<&'static Encoding>) -> Self {
        Self {
            note: None,
            reader: Box::new(reader),
            decoded_from,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            bytes_read: 0,
            limit: u64::MAX,
            ended: false,
        }
    }

    pub fn of(text: &'a str) -> Self {
        Self::new(text.as_bytes(), None)
    }

    /// For a file whose content is kept in memory, and so must have an end.
    pub fn limited(self) -> Self {
        Self { limit: MAX_HELD_BYTES, ..self }
    }

    #[inline]
    pub fn arrived(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    pub fn bytes_consumed(&self) -> u64 {
        self.bytes_read - self.arrived().len() as u64
    }

    /// What to say of bytes that are not text.
    pub fn encoding_fault(&self) -> RowFault {
        self.decoded_from.map_or(RowFault::Encoding, |from| RowFault::NotInEncoding(from.name()))
    }

    /// Waits for more to arrive, and gives false at the end.
    pub fn read_more(&mut self) -> Result<bool, Cause> {
        if self.start == self.end {
            (self.start, self.end) = (0, 0);
        }
        self.buffer.resize(self.buffer.len().max(self.end + CHUNK_BYTES), 0);
        let room = &mut self.buffer[self.end..][..CHUNK_BYTES];
        while !self.ended {
            let count = match self.reader.read(room) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                count => count?,
            };
            if self.decoded_from.is_some() {
                spoil_replacements(&mut room[..count]);
            }
            self.end += count;
            self.bytes_read += count as u64;
            self.ended = count == 0;
            break;
        }
        if self.bytes_read > self.limit {
            return Err(TOO_MUCH_TEXT);
        }
        Ok(!self.ended)
    }

    /// Shows `decide` ever more of the start, until it answers. It is also told whether that is
    /// all that it will see: the whole text, or more than the longest row.
    pub fn look_ahead<T>(
        &mut self,
        mut decide: impl FnMut(&str, bool) -> Option<T>,
    ) -> Result<Option<T>, Cause> {
        loop {
            let is_all = self.ended || self.arrived().len() > MAX_ROW_BYTES;
            let answer = decide(&String::from_utf8_lossy(self.arrived()), is_all);
            if answer.is_some() || is_all {
                return Ok(answer);
            }
            self.read_more()?;
        }
    }

    /// The whole text, or more than the longest row.
    pub fn head(&mut self) -> Result<String, Cause> {
        while self.arrived().len() <= MAX_ROW_BYTES && self.read_more()? {}
        Ok(String::from_utf8_lossy(self.arrived()).into_owned())
    }
}

/// The decoder writes U+FFFD for bytes that do not fit, and never splits one between reads.
fn spoil_replacements(decoded: &mut [u8]) {
    for at in 0..decoded.len() {
        if decoded[at] == 0xef && decoded[at..].starts_with("\u{fffd}".as_bytes()) {
            decoded[at] = 0xff;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_text_stops_at_its_limit() {
        let mut text = Text::new(io::repeat(b'\n'), None).limited();
        let refusal = loop {
            match text.read_more() {
                Ok(_) => text.consume(text.arrived().len()),
                Err(cause) => break cause,
            }
        };
        assert_eq!(refusal.to_string(), "it passes the limit of 1 GiB of text");
        assert_eq!(text.buffer.len(), CHUNK_BYTES);
    }
}
