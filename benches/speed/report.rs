//! Timing, and the table of results.

use std::hint::black_box;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

pub const MIB: f64 = (1 << 20) as f64;
const ROUNDS: usize = 5;

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    black_box(work());
    started.elapsed().as_secs_f64()
}

/// The medians of two measurements that take turns, so that drift affects both alike.
pub fn medians(mut ours: impl FnMut() -> f64, mut theirs: impl FnMut() -> f64) -> (f64, f64) {
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) =
        (0..ROUNDS).map(|_| (ours(), theirs())).unzip();
    (quantile(&mut ours, 0.5), quantile(&mut theirs, 0.5))
}

pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}

/// The most memory that a process has had resident, or `None` once it has ended.
pub fn peak_bytes(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().ok()?)
}

pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", figure(seconds / size))
}

/// About three significant digits.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

/// Prints a Markdown table. With `RUNGS_BENCH_OUT` set to a folder, also leaves
/// there what `compare.py` needs.
pub struct Report {
    folder: Option<PathBuf>,
}

impl Report {
    pub fn new() -> Self {
        println!(
            "| Work | rungs | Peer | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |"
        );
        Self { folder: std::env::var_os("RUNGS_BENCH_OUT").map(PathBuf::from) }
    }

    pub fn row(&mut self, work: &str, [ours, theirs, result, target]: [&str; 4], is_met: bool) {
        let met = if target.is_empty() { "" } else { ["**no**", "yes"][usize::from(is_met)] };
        println!("| {work} | {ours} | {theirs} | {result} | {target} | {met} |");
    }

    /// A figure that has no target.
    pub fn note(&mut self, work: &str, ours: &str) {
        self.row(work, [ours, "", "", ""], true);
    }

    /// Two times for the same work, where ours should be `target` times as fast.
    pub fn ratio(
        &mut self,
        work: &str,
        peer: &str,
        (ours, theirs): (f64, f64),
        target: Option<f64>,
    ) {
        let (peer, ratio) =
            (format!("{peer}: {}", duration(theirs)), format!("{}×", figure(theirs / ours)));
        let wanted = target.map(|target| format!("{target}×")).unwrap_or_default();
        self.row(work, [&duration(ours), &peer, &ratio, &wanted], Some(theirs / ours) >= target);
    }

    pub fn memory(&mut self, work: &str, bytes: f64, limit_mib: f64) {
        let (ours, target) = (format!("{:.0} MiB", bytes / MIB), format!("under {limit_mib} MiB"));
        self.row(work, [&ours, "", "", &target], bytes / MIB < limit_mib);
    }

    pub fn export(&mut self, case: &serde_json::Value) {
        if let Some(folder) = &self.folder {
            let mut file = std::fs::File::options()
                .create(true)
                .append(true)
                .open(folder.join("cases.jsonl"))
                .unwrap();
            file.write_all(format!("{case}\n").as_bytes()).unwrap();
        }
    }
}
