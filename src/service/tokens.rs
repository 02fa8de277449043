//! Bearer tokens, and what each allows.

use std::path::Path;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use subtle::{ConditionallySelectable, ConstantTimeEq};

use super::errors::{Fault, StartError};
use super::reloading::Reloading;
use crate::registry::Name;

const LONGEST_NAME: usize = 64;

/// What a method needs, or a token allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Open,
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
                None if field == "read" => access.replace(Access::Read).is_some(),
                None if field == "write" => access.replace(Access::Write).is_some(),
                Some(("name", text)) => name.replace(parse_name(text)?).is_some(),
                Some(("prefix", text)) => prefix.replace(parse_prefix(text)?).is_some(),
                _ => return Err("only read, write, name=NAME and prefix=TEXT may follow a token"),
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
pub struct Tokens(Reloading<TokenList>);

impl Tokens {
    pub fn read(path: &Path) -> Result<Self, StartError> {
        let named = path.to_owned();
        let parse = move |files: &[Vec<u8>]| {
            let text = str::from_utf8(&files[0]).map_err(|_| "it is not UTF-8".to_owned());
            text.and_then(TokenList::parse)
                .map_err(|cause| StartError::File { path: named.clone(), cause })
        };
        Reloading::start("tokens", vec![path.to_owned()], parse).map(Self)
    }

    /// The token that a request bears.
    pub fn find(&self, headers: &http::HeaderMap) -> Result<Arc<Token>, Fault> {
        let header = headers.get(http::header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let bearer =
            header.and_then(|h| h.split_once(' ')).filter(|h| h.0.eq_ignore_ascii_case("bearer"));
        let token = self.0.current().find(bearer.map_or("", |(_, token)| token.trim()));
        token.ok_or(Fault::Unauthenticated)
    }
}

/// Each token once, in the order of their digests.
struct TokenList(Vec<Arc<Token>>);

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
