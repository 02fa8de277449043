//! A store in an S3 bucket.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use http::{StatusCode, Uri};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::{self, Path};
use object_store::{
    BackoffConfig, ClientConfigKey, Error, ObjectStore, ObjectStoreExt, PutMode, RetryConfig,
    UpdateVersion,
};
use tokio::time::{sleep, timeout};

use super::{Backend, Folder, IfExists, Key, StoredFile, no_answer};
use crate::registry::{RegistryError, StoreTrouble};

/// The longest wait for progress. After it, the store counts as down.
const PATIENCE: Duration = Duration::from_secs(3);
/// The same for a request that has to share the link with a write.
const PATIENCE_BESIDE_WRITE: Duration = Duration::from_secs(10);
/// Only a write that is slower than this makes rungs check that the store still answers.
const BRISK_BYTES_PER_SECOND: u64 = 1 << 20;
/// A write is taken to be stuck once it has had `LEAST_WRITE_TIME` and the time for this pace.
const SLOWEST_BYTES_PER_SECOND: u64 = 8 << 10;
const LEAST_WRITE_TIME: Duration = Duration::from_secs(30);
/// What S3 lists at most in one reply.
const MOST_KEYS: usize = 1000;
/// The fewest keys to ask for. With one, each foreign file in the way would cost a request.
const FEWEST_KEYS: usize = 16;

pub struct Bucket {
    s3: AmazonS3,
    prefix: Path,
    /// S3 Express lists in no order, and only from the start.
    lists_in_order: bool,
}

impl Bucket {
    /// `location` is `BUCKET/PREFIX`.
    pub fn open(location: &str) -> Result<Self, tower::BoxError> {
        let (bucket, prefix) = location.split_once('/').unwrap_or((location, ""));
        let settings = AmazonS3Builder::from_env();
        check_settings(&settings, bucket)?;
        let lists_in_order = !is_on(&settings, AmazonS3ConfigKey::S3Express);
        let backoff =
            BackoffConfig { max_backoff: Duration::from_millis(500), ..BackoffConfig::default() };
        let s3 = settings
            .with_bucket_name(bucket)
            .with_retry(RetryConfig { backoff, max_retries: 2, retry_timeout: PATIENCE })
            // The default of 30 s would cut a transfer that is making progress.
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "2days")
            // Some providers lack it, and files are only ever deleted one at a time.
            .with_disable_bulk_delete(true)
            .build()?;
        Ok(Self { s3, prefix: Path::parse(prefix)?, lists_in_order })
    }

    fn folder(&self, folder: Folder) -> Path {
        self.prefix.clone().join(folder.name())
    }

    fn path(&self, key: Key<'_>) -> Path {
        self.folder(key.folder()).join(key.file())
    }

    /// A 404 means an absent file only if it says so, or if the bucket can still be listed.
    async fn found<T>(
        &self,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<Option<T>, RegistryError> {
        match promptly(call).await? {
            Err(error @ Error::NotFound { .. }) => {
                match ErrorResponse::within(&error).and_then(|reply| reply.code).as_deref() {
                    Some("NoSuchKey") => Ok(None),
                    Some("NoSuchBucket") => Err(error.into()),
                    _ => self.check_bucket().await.map(|()| None),
                }
            }
            other => Ok(Some(other?)),
        }
    }

    /// A name that is never stored, since it is built in.
    fn unused_path(&self) -> Path {
        self.folder(Folder::Names).join("english")
    }

    async fn check_bucket(&self) -> Result<(), RegistryError> {
        let prefix = format!("{}/", self.unused_path());
        let options = PaginatedListOptions { max_keys: Some(1), ..Default::default() };
        promptly(self.s3.list_paginated(Some(&prefix), options)).await??;
        Ok(())
    }

    /// Ends when a write should be given up. The client tells nothing of a write's
    /// progress, so a slow one goes on while the store answers other requests.
    async fn write_has_stalled(&self, path: &Path, bytes: u64) -> RegistryError {
        let falls_silent = async {
            sleep(Duration::from_secs(bytes / BRISK_BYTES_PER_SECOND)).await;
            loop {
                sleep(PATIENCE).await;
                if timeout(PATIENCE_BESIDE_WRITE, self.s3.head(path)).await.is_err() {
                    return no_answer(PATIENCE_BESIDE_WRITE);
                }
            }
        };
        let limit = LEAST_WRITE_TIME + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
        timeout(limit, falls_silent).await.unwrap_or_else(|_| {
            let seconds = limit.as_secs();
            StoreTrouble::Down.error(format!("a write of {bytes} bytes took over {seconds} s"))
        })
    }
}

#[tonic::async_trait]
impl Backend for Bucket {
    async fn check(&self) -> Result<(), RegistryError> {
        self.check_bucket().await?;
        self.found(self.s3.get(&self.unused_path())).await.map(drop)
    }

    async fn size(&self, key: Key<'_>) -> Result<Option<u64>, RegistryError> {
        Ok(self.found(self.s3.head(&self.path(key))).await?.map(|file| file.size))
    }

    async fn read(&self, key: Key<'_>, most: usize) -> Result<Option<Vec<u8>>, RegistryError> {
        let Some(file) = self.found(self.s3.get(&self.path(key))).await? else { return Ok(None) };
        let mut bytes = Vec::with_capacity(most.min(file.meta.size as usize));
        let mut pieces = file.into_stream();
        while bytes.len() < most
            && let Some(piece) = promptly(pieces.next()).await?
        {
            bytes.extend_from_slice(&piece?);
        }
        Ok(Some(bytes))
    }

    async fn write(
        &self,
        key: Key<'_>,
        bytes: Bytes,
        if_exists: IfExists,
    ) -> Result<bool, RegistryError> {
        let (path, size) = (self.path(key), bytes.len() as u64);
        let mode = match &if_exists {
            IfExists::Replace => PutMode::Overwrite,
            IfExists::Keep => PutMode::Create,
            IfExists::ReplaceOnly(expected) => {
                let Some(file) = self.found(self.s3.get(&path)).await? else { return Ok(false) };
                let version = UpdateVersion { e_tag: file.meta.e_tag.clone(), version: None };
                if file.meta.size != expected.len() as u64
                    || promptly(file.bytes()).await?? != expected
                {
                    return Ok(false);
                }
                PutMode::Update(version)
            }
        };
        tokio::select! {
            written = self.s3.put_opts(&path, bytes.into(), mode.into()) => match written {
                // S3 answers a lost race with 412, 409 or 404, which object_store turns into these.
                Err(Error::AlreadyExists { .. } | Error::Precondition { .. })
                    if if_exists != IfExists::Replace => Ok(false),
                other => Ok(other.map(|_| true)?),
            },
            failure = self.write_has_stalled(&path, size) => Err(failure),
        }
    }

    async fn delete(&self, key: Key<'_>) -> Result<(), RegistryError> {
        self.found(self.s3.delete(&self.path(key))).await.map(drop)
    }

    async fn list(
        &self,
        folder: Folder,
        after: &str,
        most: usize,
    ) -> Result<Vec<StoredFile>, RegistryError> {
        let prefix = format!("{}/", self.folder(folder));
        let enough = if self.lists_in_order { most } else { usize::MAX };
        let offset = (self.lists_in_order && !after.is_empty()).then(|| format!("{prefix}{after}"));
        let mut next = PaginatedListOptions { offset, ..Default::default() };
        let (mut entries, mut step) = (Vec::new(), MOST_KEYS);
        while entries.len() < enough {
            step = step.min(FEWEST_KEYS.max(enough - entries.len()));
            next.max_keys = Some(step);
            let page = match promptly(self.s3.list_paginated(Some(&prefix), next.clone())).await? {
                Ok(page) => page,
                // One key such as `a//b` fails its whole reply, so close in on it and step over it.
                Err(error) => {
                    match unreadable_key(&error).filter(|&key| next.offset.as_ref() < Some(key)) {
                        None => return Err(error.into()),
                        Some(_) if step > 1 => step /= 2,
                        Some(key) => (next.offset, next.page_token) = (Some(key.clone()), None),
                    }
                    continue;
                }
            };
            entries.extend(page.result.objects.into_iter().filter_map(|object| {
                let file = object.location.as_ref().strip_prefix(&prefix)?;
                let (modified, tag) =
                    (object.last_modified.into(), object.e_tag.unwrap_or_default());
                (file > after && folder.may_hold(file))
                    .then(|| StoredFile::new(file.to_owned(), modified, tag))
            }));
            let Some(token) = page.page_token.filter(|token| !token.is_empty()) else { break };
            (next.page_token, step) = (Some(token), MOST_KEYS.min(2 * step));
        }
        // A console's marker for a folder `a/` reads as `a`, out of its order.
        entries.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(entries)
    }
}

async fn promptly<T>(call: impl Future<Output = T>) -> Result<T, RegistryError> {
    timeout(PATIENCE, call).await.map_err(|_| no_answer(PATIENCE))
}

fn unreadable_key(error: &Error) -> Option<&String> {
    match error {
        Error::InvalidPath {
            source: path::Error::EmptySegment { path } | path::Error::BadSegment { path, .. },
        } => Some(path),
        _ => None,
    }
}

/// Checks the `AWS_*` variables, since object_store panics on those that cannot form a request.
/// No error quotes a value, which may be a secret.
fn check_settings(settings: &AmazonS3Builder, bucket: &str) -> Result<(), String> {
    if bucket.is_empty() {
        return Err("it names no bucket".into());
    }
    if !bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:".contains(&byte)) {
        return Err("a bucket's name has only letters, digits, \".\", \"_\" and \"-\"".into());
    }
    for (setting, variable) in [
        (AmazonS3ConfigKey::Region, "AWS_REGION"),
        (AmazonS3ConfigKey::AccessKeyId, "AWS_ACCESS_KEY_ID"),
        (AmazonS3ConfigKey::Token, "AWS_SESSION_TOKEN"),
    ] {
        let value = settings.get_config_value(&setting).unwrap_or_default();
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("{variable} holds a space, a line end or other than ASCII"));
        }
    }
    let allows_http = is_on(settings, AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp));
    let endpoint = [
        (AmazonS3ConfigKey::S3Endpoint, "AWS_ENDPOINT_URL_S3"),
        (AmazonS3ConfigKey::Endpoint, "AWS_ENDPOINT"),
    ]
    .into_iter()
    .find_map(|(setting, variable)| Some((settings.get_config_value(&setting)?, variable)));
    let Some((endpoint, variable)) = endpoint else { return Ok(()) };
    match endpoint.parse().ok().filter(has_sound_address).as_ref().and_then(Uri::scheme_str) {
        Some("https") => Ok(()),
        Some("http") if allows_http => Ok(()),
        Some("http") => Err(format!("{variable} says http://, which needs AWS_ALLOW_HTTP=true")),
        _ => Err(format!("{variable} is not a URL such as https://HOST or http://HOST:PORT")),
    }
}

/// `Uri` reads a port that is out of range as none.
fn has_sound_address(uri: &Uri) -> bool {
    let Some(address) = uri.authority() else { return false };
    let has_sound_port = address.port().is_some() || address.as_str().ends_with(address.host());
    !address.host().is_empty() && has_sound_port && uri.query().is_none()
}

/// Reads a switch as object_store does.
fn is_on(settings: &AmazonS3Builder, setting: AmazonS3ConfigKey) -> bool {
    let value = settings.get_config_value(&setting).unwrap_or_default().to_ascii_lowercase();
    ["1", "true", "on", "yes", "y"].contains(&value.as_str())
}

impl From<Error> for RegistryError {
    fn from(error: Error) -> Self {
        let causes = || {
            std::iter::successors(Some(&error as &dyn std::error::Error), |&cause| cause.source())
        };
        let (kind, summary) = match (ErrorResponse::within(&error), &error) {
            (Some(reply), _) => reply.meaning(),
            (_, Error::NotImplemented { .. }) => (
                StoreTrouble::Refused,
                "AWS_CONDITIONAL_PUT turns off writes that rungs needs".into(),
            ),
            _ if error.to_string().contains("redirect without LOCATION") => {
                (StoreTrouble::Refused, "the bucket is in another region than AWS_REGION".into())
            }
            _ => match causes().find_map(|cause| cause.downcast_ref::<io::Error>()) {
                Some(cause) => {
                    (StoreTrouble::Down, format!("the connection failed: {}", cause.kind()))
                }
                None => (StoreTrouble::Down, "it gave no usable answer".into()),
            },
        };
        // The outer errors stop at "error sending request".
        let (outer, root) = (error.to_string(), causes().last().map(ToString::to_string));
        let detail = match root.filter(|root| !outer.contains(root)) {
            Some(root) => format!("{outer}: {root}"),
            None => outer,
        };
        Self::Store { trouble: kind, summary, detail: Some(detail) }
    }
}

/// An S3 error response.
struct ErrorResponse {
    status: StatusCode,
    /// Such as `NoSuchKey`. The reply to a HEAD has none.
    code: Option<String>,
}

impl ErrorResponse {
    /// object_store keeps the type that holds the status and the body private, so this reads its text.
    fn within(error: &Error) -> Option<Self> {
        let text = error.to_string();
        let (_, reply) = text.split_once("non-2xx status code: ")?;
        let code = reply.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<'));
        let is_plain = |code: &&str| code.len() < 64 && code.chars().all(char::is_alphanumeric);
        let code = code.map(|(code, _)| code).filter(is_plain).map(str::to_owned);
        Some(Self { status: reply.get(..3)?.parse().ok()?, code })
    }

    fn meaning(&self) -> (StoreTrouble, String) {
        let code = self.code.as_deref().unwrap_or_default();
        let (kind, meaning) = match (self.status.as_u16(), code) {
            (_, "NoSuchBucket") => (StoreTrouble::Missing, "the bucket does not exist"),
            (507, _) => (StoreTrouble::Full, "it has no space left"),
            _ if code.ends_with("QuotaExceeded") => (StoreTrouble::Full, "its quota is used up"),
            (400, "RequestTimeout" | "IncompleteBody") => {
                (StoreTrouble::Down, "a transfer was cut short")
            }
            (_, "RequestTimeTooSkewed") => {
                (StoreTrouble::Refused, "its clock and the server's differ")
            }
            (401 | 403, _) => (StoreTrouble::Refused, "the keys are wrong, or do not allow this"),
            (400, _) => {
                (StoreTrouble::Refused, "the region, the keys or another setting does not suit it")
            }
            (405 | 501, _) => (StoreTrouble::Refused, "it lacks an operation that rungs needs"),
            _ => (StoreTrouble::Down, "it gave an error"),
        };
        let reply = self.code.as_deref().or(self.status.canonical_reason()).unwrap_or("error");
        (kind, format!("{meaning} ({} {reply})", self.status.as_u16()))
    }
}
