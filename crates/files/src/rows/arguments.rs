//! An attempt that is typed on the command line.

use super::ladder::is_arrow;
use super::line::LineParser;
use super::notes::Notes;
use super::options::RowOptions;
use super::row::Row;
use crate::error::RowFault;

/// Gives `take` the attempt that some arguments make. One argument, or several with commas or
/// arrows between them, is read as a line of a file is. Otherwise each is a word.
pub fn read_arguments<T>(
    arguments: &[String],
    options: &RowOptions,
    take: impl FnOnce(Row<'_>) -> T,
) -> Result<T, RowFault> {
    let is_punctuated = |argument: &String| argument.ends_with([',', ';']) || is_arrow(argument);
    let (line, mut parser) = (arguments.join(" "), LineParser::new(options));
    if arguments.len() == 1 || arguments.iter().any(is_punctuated) {
        let form = parser.split(&line)?;
        if let Some(row) = parser.row(form, &mut Notes::default())? {
            return Ok(take(row));
        }
    }
    Row::ladder(arguments.iter().map(String::as_str)).complete(options).map(take)
}
