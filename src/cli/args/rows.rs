//! Where a row's parts are, in a file of queries or attempts.

use clap::Args;
use rungs_files::{RowKind, RowOptions};

use super::dictionary::FileArgs;
use crate::cli::CliError;

#[derive(Args)]
#[command(next_help_heading = "Reading rows")]
pub struct RowArgs {
    /// Take every row as it stands, even one that reads like a header
    #[arg(long)]
    no_header: bool,
    /// The heading, key or dotted path of each row's begin word
    #[arg(long, value_name = "NAME", conflicts_with = "no_header")]
    begin_column: Option<String>,
    /// The heading, key or dotted path of each row's end word
    #[arg(long, value_name = "NAME", conflicts_with = "no_header")]
    end_column: Option<String>,
}

impl RowArgs {
    /// All but the folding, which depends on the dictionary.
    pub fn options(&self, kind: RowKind, files: &FileArgs) -> RowOptions {
        RowOptions {
            delimiter: files.delimiter,
            no_header: self.no_header,
            begin_column: self.begin_column.clone(),
            end_column: self.end_column.clone(),
            ..RowOptions::new(kind)
        }
    }
}

/// For a command that writes a result for each row, where it is given a file of them.
#[derive(Args)]
#[command(next_help_heading = "Reading rows")]
pub struct AnsweredRowArgs {
    #[command(flatten)]
    rows: RowArgs,
    /// Copy each row's other columns after the results, in any format but text
    #[arg(long)]
    keep_columns: bool,
}

impl AnsweredRowArgs {
    /// The flags that mean nothing without a file, for an `ArgGroup` that requires one.
    pub const FLAGS: [&str; 4] = ["no_header", "begin_column", "end_column", "keep_columns"];

    /// `has_columns` says whether the output's format has any.
    pub fn options(
        &self,
        kind: RowKind,
        files: &FileArgs,
        has_columns: bool,
    ) -> Result<RowOptions, CliError> {
        if self.keep_columns && !has_columns {
            return Err(CliError::Usage(
                "--keep-columns needs --format csv, jsonl or parquet".into(),
            ));
        }
        Ok(RowOptions { keep_columns: self.keep_columns, ..self.rows.options(kind, files) })
    }
}
