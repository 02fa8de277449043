//! As much of S3 as rungs needs, on loopback. Like some providers, it has no bulk delete.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, Method, StatusCode, Uri};
use sha2::{Digest, Sha256};

#[derive(Default)]
pub struct Contents {
    pub objects: BTreeMap<String, Vec<u8>>,
    /// Requests with this method get this status and code.
    pub fault: Option<(Method, u16, &'static str)>,
    pub faults_sent: usize,
    /// Changes to names take effect, and are answered with 500.
    pub fails_after_changing_names: bool,
    /// Changes to names get 500, and have no effect.
    pub fails_before_changing_names: bool,
    pub objects_read: usize,
    pub keys_listed: usize,
    pub rival: Option<Rival>,
}

/// Another writer, who gets in just before the next write that has `If-Match`.
pub struct Rival {
    /// `None` deletes the file.
    pub file: Option<Vec<u8>>,
    /// How many requests meet its write while that is still under way.
    pub conflicts: u32,
}

pub struct MockS3 {
    pub endpoint: String,
    contents: Arc<Mutex<Contents>>,
    _runtime: tokio::runtime::Runtime,
}

impl MockS3 {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let contents = Arc::<Mutex<Contents>>::default();
        let router = axum::Router::new().fallback(answer).with_state(contents.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { endpoint, contents, _runtime: runtime }
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap()
    }
}

async fn answer(
    State(contents): State<Arc<Mutex<Contents>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut contents = contents.lock().unwrap();
    if let Some((_, status, code)) = contents.fault.clone().filter(|fault| fault.0 == method) {
        contents.faults_sent += 1;
        return error(status, code);
    }
    let key = uri.path().strip_prefix("/bucket/").unwrap_or_default();
    if headers.contains_key("if-match")
        && let Some(Rival { file, conflicts }) = contents.rival.take()
    {
        if let Some(conflicts) = conflicts.checked_sub(1) {
            contents.rival = Some(Rival { file, conflicts });
            return error(409, "ConditionalRequestConflict");
        }
        contents.objects.remove(key);
        contents.objects.extend(file.map(|file| (key.into(), file)));
    }
    if contents.fails_before_changing_names && key.contains("/names/") && !method.is_safe() {
        return error(500, "InternalError");
    }
    let fails_after = contents.fails_after_changing_names && key.contains("/names/");
    match method {
        Method::GET if key.is_empty() => contents.list(uri.query().unwrap()).into_response(),
        Method::GET | Method::HEAD => match contents.objects.get(key).cloned() {
            Some(object) => {
                contents.objects_read += 1;
                let modified = "Wed, 01 Jan 2020 00:00:00 GMT".to_owned();
                ([("etag", etag(&object)), ("last-modified", modified)], object).into_response()
            }
            None => error(404, "NoSuchKey"),
        },
        Method::PUT
            if headers.contains_key("if-none-match") && contents.objects.contains_key(key) =>
        {
            error(412, "PreconditionFailed")
        }
        Method::PUT if headers.contains_key("if-match") && !contents.objects.contains_key(key) => {
            error(404, "NoSuchKey")
        }
        Method::PUT
            if headers.get("if-match").is_some_and(|tag| *tag != etag(&contents.objects[key])) =>
        {
            error(412, "PreconditionFailed")
        }
        Method::PUT => {
            contents.objects.insert(key.into(), body.to_vec());
            if fails_after {
                return error(500, "InternalError");
            }
            [("etag", etag(&body))].into_response()
        }
        Method::DELETE => {
            contents.objects.remove(key);
            if fails_after {
                return error(500, "InternalError");
            }
            StatusCode::NO_CONTENT.into_response()
        }
        _ => error(501, "NotImplemented"),
    }
}

impl Contents {
    fn list(&mut self, query: &str) -> String {
        let field = |name: &str| {
            let value =
                query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
            value.map(|value| value.replace("%2F", "/"))
        };
        let (prefix, most) =
            (field("prefix").unwrap(), field("max-keys").unwrap().parse().unwrap());
        let after =
            field("continuation-token").or_else(|| field("start-after")).unwrap_or_default();
        let ahead =
            self.objects.iter().filter(|(key, _)| key.starts_with(&prefix) && **key > after);
        let page: Vec<_> = ahead.take(most).collect();
        self.keys_listed += page.len();
        let mut xml = String::new();
        for (key, object) in &page {
            xml += &format!(
                "<Contents><Key>{key}</Key><Size>{}</Size><ETag>{}</ETag>\
                 <LastModified>2020-01-01T00:00:00Z</LastModified></Contents>",
                object.len(),
                etag(object)
            );
        }
        if page.len() == most {
            xml += &format!("<NextContinuationToken>{}</NextContinuationToken>", page[most - 1].0);
        }
        format!("<ListBucketResult>{xml}</ListBucketResult>")
    }
}

fn etag(object: &[u8]) -> String {
    hex::encode(&Sha256::digest(object)[..8])
}

fn error(status: u16, code: &str) -> Response {
    let status = StatusCode::from_u16(status).unwrap();
    (status, format!("<Error><Code>{code}</Code></Error>")).into_response()
}
