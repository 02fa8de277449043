//! Text that is printed as it was written, with no comments or columns.

use crate::input::{Lines, MAX_ROW_BYTES, Source};
use crate::message::ReadError;

/// Reads a short file, with plain line ends and no blank line at either end.
pub fn read_prose(source: &Source) -> Result<String, ReadError> {
    let read = || {
        if source.is_workbook() || source.is_named_parquet() {
            return Err(ReadError::new("it is a table; save its words as plain text"));
        }
        let mut text = source.open()?;
        let head = text.head()?;
        // TextEdit and WordPad save this unless they are told otherwise.
        if head.starts_with("{\\rtf") {
            return Err(ReadError::new("it is rich text (RTF); save it as plain text"));
        }
        if head.len() > MAX_ROW_BYTES {
            return Err(ReadError::too_large("1 MiB"));
        }
        match Lines::new(text).join()?.trim() {
            "" => Err(ReadError::new("it has no text")),
            prose => Ok(prose.to_owned()),
        }
    };
    read().map_err(|cause| source.error(cause))
}
