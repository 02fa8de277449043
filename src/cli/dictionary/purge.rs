//! `rungs dictionary purge`.

use std::io::{ErrorKind, Write};

use rungs::registry::{Catalog, Store};
use rungs::service::StartError;

const NOTES: &str = "\
Stop every server that uses the store first: a purge could race with a registration.

Example:
  rungs dictionary purge --store s3://puzzles/rungs";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct PurgeArgs {
    /// The servers' store: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "RUNGS_STORE", value_name = "LOCATION", default_value = rungs::service::DEFAULT_STORE)]
    store: String,
}

/// Prints each id whose words it removed.
pub fn run(args: PurgeArgs) -> Result<(), StartError> {
    // The store gives the details of its errors only to the log.
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_writer(std::io::stderr)
        .init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let purged = runtime.block_on(Catalog::new(Store::open(&args.store)?).purge())?;
    eprintln!("Retired dictionaries purged: {}.", purged.len());
    match purged.iter().try_for_each(|id| writeln!(std::io::stdout(), "{id}")) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
