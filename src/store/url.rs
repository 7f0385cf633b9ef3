//! Inputs that are URLs. They travel as paths do.

use std::path::{Path, PathBuf};

/// The text of an `http` or `https` URL, or `None` for any other path.
pub fn url_of(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let (scheme, _) = text.split_once("://")?;
    ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(text)
}

/// The name to show or to store: a URL's without its user, password and query, which may be secret.
pub fn public_name(path: &Path) -> PathBuf {
    let Some((scheme, rest)) = url_of(path).and_then(|url| url.split_once("://")) else {
        return path.to_owned();
    };
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let (authority, file) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    format!("{scheme}://{host}{file}").into()
}

#[cfg(not(feature = "http"))]
pub fn open_url(url: &str) -> crate::Result<super::Mirror> {
    let cause = "cannot be opened, since Orogen was built without its feature `http`";
    Err(crate::Error::file(&public_name(url.as_ref()), cause))
}
