//! The real binary, serving on a loopback port of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Far longer than anything should take, so that a hang fails and a busy machine does not.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Killed when dropped.
pub struct Server {
    process: Child,
    /// As `IP:PORT`.
    pub address: String,
    metrics_address: String,
    log: Arc<Mutex<String>>,
    own_store: Option<TempDir>,
}

impl Server {
    /// A server on an empty store.
    pub fn start(flags: &[&str]) -> Self {
        let store = tempfile::tempdir().unwrap();
        let mut server = Self::on_store(store.path(), flags);
        server.own_store = Some(store);
        server
    }

    pub fn on_store(store: &Path, flags: &[&str]) -> Self {
        Self::with_variables(store, flags, &[])
    }

    pub fn with_variables(store: &Path, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let any_port =
            if flags.contains(&"--listen") { &[][..] } else { &["--listen", "127.0.0.1:0"] };
        let mut process = crate::rungs()
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == crate::PIECE_SIZE))
            .envs(variables.iter().copied())
            .args(["serve", "--metrics-listen", "127.0.0.1:0", "--store"])
            .arg(store)
            .args(any_port)
            .args(flags)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let log = Arc::new(Mutex::new(String::new()));
        let (lines, written) =
            (BufReader::new(process.stderr.take().unwrap()).lines(), log.clone());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *written.lock().unwrap() += &(line + "\n"));
        });
        let (address, metrics_address) = Default::default();
        let mut server = Self { process, address, metrics_address, log, own_store: None };
        server.address = server.logged_address("listening");
        server.metrics_address = server.logged_address("serving metrics");
        server
    }

    fn logged_address(&mut self, message: &str) -> String {
        wait_for(message, || {
            let log = self.log();
            assert!(self.process.try_wait().unwrap().is_none(), "the server has exited: {log}");
            let address = log.lines().find(|line| line.contains(message))?.split_once("address")?.1;
            Some(address.trim_start_matches(['=', ':', '"']).split([' ', '"']).next()?.to_owned())
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// The whole HTTP response to a path of the metrics port.
    pub fn http_get(&self, path: &str) -> String {
        let mut stream = TcpStream::connect(&self.metrics_address).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// The value of a series that must exist, such as `rungs_queries_total{method="indexed"}`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let metrics = self.http_get("/metrics");
        let value = metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("there is no series {series}")).parse().unwrap()
    }

    /// Sends SIGTERM.
    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        wait_for("the server to exit", || self.process.try_wait().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Polls until there is a value.
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
