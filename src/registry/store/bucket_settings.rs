//! Checks the `AWS_*` variables, since object_store panics on those that cannot form a request.

use http::Uri;
use object_store::ClientConfigKey;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Setting};

/// No error quotes a value, which may be a secret.
pub fn check_settings(settings: &AmazonS3Builder, bucket: &str) -> Result<(), String> {
    if bucket.is_empty() {
        return Err("it names no bucket".into());
    }
    if !bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-:".contains(&byte)) {
        return Err("a bucket's name has only letters, digits, \".\", \"_\" and \"-\"".into());
    }
    for (setting, variable) in [
        (Setting::Region, "AWS_REGION"),
        (Setting::AccessKeyId, "AWS_ACCESS_KEY_ID"),
        (Setting::Token, "AWS_SESSION_TOKEN"),
    ] {
        let value = settings.get_config_value(&setting).unwrap_or_default();
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("{variable} holds a space, a line end or other than ASCII"));
        }
    }
    let allows_http = is_on(settings, Setting::Client(ClientConfigKey::AllowHttp));
    let endpoint =
        [(Setting::S3Endpoint, "AWS_ENDPOINT_URL_S3"), (Setting::Endpoint, "AWS_ENDPOINT")]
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
pub fn is_on(settings: &AmazonS3Builder, setting: Setting) -> bool {
    let value = settings.get_config_value(&setting).unwrap_or_default().to_ascii_lowercase();
    ["1", "true", "on", "yes", "y"].contains(&value.as_str())
}
