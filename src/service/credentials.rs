//! Bearer tokens and the server's side of TLS, from files that may be replaced while it runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::RwLock;
use sha2::{Digest, Sha256};
use subtle::{ConditionallySelectable, ConstantTimeEq};
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::errors::{Fault, StartError};
use crate::registry::Name;

/// The time between looks at the files.
const INTERVAL: Duration = Duration::from_millis(500);
/// The most bytes in a token's name.
const LONGEST_NAME: usize = 64;

/// A value made from files, and made again when they change, unless they are then unsound.
///
/// It compares contents, not times or inodes, so it sees a file that is rewritten, renamed over,
/// or swapped behind a symlink as Kubernetes does.
#[derive(Clone)]
pub struct Reloading<T>(Arc<RwLock<Arc<T>>>);

impl<T: Send + Sync + 'static> Reloading<T> {
    /// `make` gets the contents of `paths`, in order. `what` names the value in the log.
    fn start(
        what: &'static str,
        paths: Vec<PathBuf>,
        make: impl Fn(&[Vec<u8>]) -> Result<T, StartError> + Send + 'static,
    ) -> Result<Self, StartError> {
        let contents: Vec<_> = paths.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
        let value = Arc::new(RwLock::new(Arc::new(make(&contents)?)));
        let sources = paths.into_iter().zip(&contents).map(|(path, bytes)| match path.is_file() {
            true => TokenSource::File(path),
            false => TokenSource::ReadOnce(bytes.clone()),
        });
        let (sources, watched) = (sources.collect::<Vec<_>>(), Arc::downgrade(&value));
        // A thread of its own, since a read from a network volume can hang.
        std::thread::Builder::new()
            .name("rungs-reload".into())
            .spawn(move || watch(what, &sources, contents, make, &watched))?;
        Ok(Self(value))
    }

    pub fn current(&self) -> Arc<T> {
        self.0.read().clone()
    }
}

enum TokenSource {
    File(PathBuf),
    /// The contents of a pipe, which cannot be read again.
    ReadOnce(Vec<u8>),
}

impl TokenSource {
    fn read(&self) -> Result<Vec<u8>, String> {
        match self {
            Self::File(path) => read(path).map_err(|error| error.to_string()),
            Self::ReadOnce(bytes) => Ok(bytes.clone()),
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, StartError> {
    std::fs::read(path)
        .map_err(|error| StartError::File { path: path.to_owned(), cause: error.to_string() })
}

fn watch<T>(
    what: &str,
    sources: &[TokenSource],
    contents: Vec<Vec<u8>>,
    make: impl Fn(&[Vec<u8>]) -> Result<T, StartError>,
    value: &Weak<RwLock<Arc<T>>>,
) {
    let (mut tried, mut previous) = (Ok(contents.clone()), Ok(contents));
    loop {
        std::thread::sleep(INTERVAL);
        let Some(value) = value.upgrade() else { return };
        let now: Result<Vec<_>, _> = sources.iter().map(TokenSource::read).collect();
        // A file must stay the same for one interval, or a half-written token would be accepted.
        if now == previous && now != tried {
            tried = now.clone();
            match now.clone().and_then(|now| make(&now).map_err(|error| error.to_string())) {
                Ok(made) => {
                    *value.write() = Arc::new(made);
                    tracing::info!("reloaded the {what}");
                }
                Err(error) => tracing::error!(error, "keeping the old {what}"),
            }
        }
        previous = now;
    }
}

/// What a method needs, or a token allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Open,
    /// For a public page or an app, within the limits in `play`.
    Play,
    Read,
    Write,
}

/// One line of the token file.
pub struct Token {
    /// Comparing digests takes the same time for tokens of any length.
    pub digest: [u8; 32],
    pub access: Access,
    /// For logs and metrics.
    pub name: Option<String>,
    /// The token may use only the names that start with this.
    pub prefix: Option<Name>,
}

impl Token {
    /// An error never quotes the line, since any part of it may be a misplaced secret.
    fn parse<'a>(
        secret: &str,
        fields: impl Iterator<Item = &'a str>,
    ) -> Result<Self, &'static str> {
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("the token is not printable ASCII");
        }
        if secret.starts_with("name=") || secret.starts_with("prefix=") {
            return Err("the token must come first");
        }
        let (mut access, mut name, mut prefix) = (None, None, None);
        for field in fields {
            let is_repeated = match field.split_once('=') {
                None if field == "play" => access.replace(Access::Play).is_some(),
                None if field == "read" => access.replace(Access::Read).is_some(),
                None if field == "write" => access.replace(Access::Write).is_some(),
                Some(("name", text)) => name.replace(parse_name(text)?).is_some(),
                Some(("prefix", text)) => prefix.replace(parse_prefix(text)?).is_some(),
                _ => {
                    return Err(
                        "only play, read, write, name=NAME and prefix=TEXT may follow a token",
                    );
                }
            };
            if is_repeated {
                return Err("a token has only one access, one name and one prefix");
            }
        }
        let (digest, access) = (Sha256::digest(secret).into(), access.unwrap_or(Access::Read));
        Ok(Self { digest, access, name, prefix })
    }
}

fn parse_name(text: &str) -> Result<String, &'static str> {
    let is_sound = (1..=LONGEST_NAME).contains(&text.len()) && !text.contains(char::is_control);
    is_sound.then(|| text.to_owned()).ok_or("a token's name has 1 to 64 bytes of text")
}

fn parse_prefix(text: &str) -> Result<Name, &'static str> {
    Name::parse(text).ok().filter(|_| !text.contains(':')).ok_or(
        "a prefix starts a name: up to 63 of a-z, 0-9, \".\", \"_\" and \"-\", with a letter or a digit first",
    )
}

/// The tokens that a file holds now.
pub type Tokens = Reloading<TokenList>;

impl Tokens {
    pub fn read(path: &Path) -> Result<Self, StartError> {
        let named = path.to_owned();
        let parse = move |files: &[Vec<u8>]| {
            let text = str::from_utf8(&files[0]).map_err(|_| "it is not UTF-8".to_owned());
            text.and_then(TokenList::parse)
                .map_err(|cause| StartError::File { path: named.clone(), cause })
        };
        Reloading::start("tokens", vec![path.to_owned()], parse)
    }

    /// The token that a request bears.
    pub fn find(&self, headers: &http::HeaderMap) -> Result<Arc<Token>, Fault> {
        let header = headers.get(http::header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let bearer =
            header.and_then(|h| h.split_once(' ')).filter(|h| h.0.eq_ignore_ascii_case("bearer"));
        let token = self.current().find(bearer.map_or("", |(_, token)| token.trim()));
        token.ok_or(Fault::Unauthenticated)
    }
}

/// Each token once, in the order of their digests.
pub struct TokenList(Vec<Arc<Token>>);

impl TokenList {
    fn parse(text: &str) -> Result<Self, String> {
        let mut lines = Vec::new();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let mut fields = line.split_whitespace().take_while(|field| !field.starts_with('#'));
            let Some(secret) = fields.next() else { continue };
            let token =
                Token::parse(secret, fields).map_err(|cause| format!("line {number}: {cause}"))?;
            lines.push((number, token));
        }
        // A token that is given twice has the greater access.
        lines.sort_by_key(|(_, token)| (token.digest, std::cmp::Reverse(token.access)));
        for [(first, a), (second, b)] in lines.array_windows() {
            if a.digest == b.digest && (&a.name, &a.prefix) != (&b.name, &b.prefix) {
                return Err(format!(
                    "lines {first} and {second} give one token two names or prefixes"
                ));
            }
            // A play token is public, so a second line must not widen it.
            if a.digest == b.digest && a.access > b.access && b.access == Access::Play {
                return Err(format!(
                    "line {first} gives more access to the play token of line {second}"
                ));
            }
        }
        lines.dedup_by_key(|(_, token)| token.digest);
        let tokens = Vec::from_iter(lines.into_iter().map(|(_, token)| Arc::new(token)));
        if tokens.is_empty() { Err("it holds no token".into()) } else { Ok(Self(tokens)) }
    }

    fn find(&self, secret: &str) -> Option<Arc<Token>> {
        let (offered, mut found) = (Sha256::digest(secret), u32::MAX);
        for (at, token) in (0..).zip(&self.0) {
            found.conditional_assign(&at, token.digest[..].ct_eq(&offered[..]));
        }
        self.0.get(found as usize).cloned()
    }
}

/// The files are reloaded together or not at all, so a certificate always has its own key. Each
/// set of files has its own sessions, so a caller cannot resume one after a change of CA.
pub type Tls = Reloading<ServerConfig>;

pub struct TlsFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

impl TlsFiles {
    pub fn read(self) -> Result<Tls, StartError> {
        let paths = [&self.cert, &self.key].into_iter().chain(&self.client_ca).cloned().collect();
        Reloading::start("TLS files", paths, move |pems| self.config(pems).map_err(StartError::Tls))
    }

    /// `pems` holds the contents of these files, in order.
    fn config(&self, pems: &[Vec<u8>]) -> Result<ServerConfig, String> {
        let (cert_path, key_path) = (self.cert.display(), self.key.display());
        let chain = certificates(&pems[0]).map_err(|cause| format!("{cert_path}: {cause}"))?;
        // The parser's own error may quote the key.
        let key = PrivateKeyDer::from_pem_slice(&pems[1])
            .map_err(|_| format!("{key_path}: it holds no whole, unencrypted PEM private key"))?;
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let blame = |cause: String| format!("{}: {cause}", path.display());
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(&pems[2]).map_err(blame)?);
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()
                    .map_err(|error| blame(error.to_string()))?
            }
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_client_cert_verifier(verifier).with_single_cert(chain, key)
            })
            .map_err(|error| format!("{cert_path} with {key_path}: {error}"))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(config)
    }
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(found) if found.is_empty() => Err("it holds no PEM certificate".into()),
        found => found.map_err(|_| "its PEM is cut short or malformed".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_any_line_ends_reads_like_a_clean_one() {
        let text =
            "\u{feff}one\none\twrite\r\n\r\n# old\r  two=  prefix=a. name=équipe # the game\r\n";
        let tokens = TokenList::parse(text).unwrap();
        let [one, two] = ["one", "two="].map(|secret| tokens.find(secret).unwrap());
        assert!(one.access == Access::Write && one.name.is_none() && one.prefix.is_none());
        assert_eq!((two.access, two.name.as_deref()), (Access::Read, Some("équipe")));
        assert_eq!(two.prefix, Name::parse("a.").ok());
        assert!(tokens.find("").is_none() && tokens.find("two").is_none());
    }

    #[test]
    fn a_bad_line_is_named_and_not_quoted() {
        for bad in [
            "write secret",
            "name=secret write",
            "secret read write",
            "secret play read",
            "one play",
            "secret prefix=",
            "secret prefix=Secret",
            "secret prefix=a prefix=b",
            "secret prefix=english:games",
            "secret prefx=a",
            "secret prefix = a",
            "secret name=",
            "one prefix=secret",
        ] {
            let error = TokenList::parse(&format!("one read\n{bad}\n")).err().expect(bad);
            assert!(error.contains(" 2") && !error.contains("ecret"), "{error}");
        }
        assert_eq!(TokenList::parse("# none\n").err().unwrap(), "it holds no token");
    }
}
