//! Pages of every name and then of every id that has none, or of just the names with a prefix.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use rungs_core::dictionary::{DictionaryId, marker};
use tokio::time::Instant;

use super::name_files::{NameFiles, READS};
use super::store::{Folder, Key, Store};
use super::{Listed, Name, Reference, RegistryError};

/// How long later pages may use the unnamed ids that an earlier one found. It is
/// within the five seconds that the contract gives another replica's change.
const UNNAMED_LIFE: Duration = Duration::from_secs(3);
/// 16 MiB of them.
const MOST_UNNAMED_KEPT: usize = 1 << 19;

/// The last entry of a page.
pub type PageToken = Reference;

pub struct Listing {
    store: Store,
    names: Arc<NameFiles>,
    unnamed: Mutex<Unnamed>,
}

#[derive(Default)]
struct Unnamed {
    /// In order, with when they were found.
    found: Option<(Arc<[DictionaryId]>, Instant)>,
    /// Counts this replica's own changes. What was found across one is not kept.
    changes: u64,
}

/// Held over a change to the store, however that ends.
pub struct Change<'a>(&'a Listing);

impl Drop for Change<'_> {
    fn drop(&mut self) {
        let mut unnamed = self.0.unnamed.lock();
        *unnamed = Unnamed { found: None, changes: unnamed.changes + 1 };
    }
}

impl Listing {
    pub fn new(store: Store, names: Arc<NameFiles>) -> Self {
        Self { store, names, unnamed: Mutex::default() }
    }

    pub fn change(&self) -> Change<'_> {
        Change(self)
    }

    pub async fn page(
        &self,
        built_in: Vec<Listed>,
        prefix: Option<&Name>,
        after: Option<PageToken>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<PageToken>), RegistryError> {
        let (after_name, after_id) = match &after {
            None => (Some(""), None),
            Some(Reference::Name(name)) => (Some(name.as_str()), None),
            Some(Reference::Id(id)) => (None, Some(*id)),
        };
        // One more than the page holds tells whether there is a next one.
        let (mut page, wanted) = (Vec::new(), size + 1);
        if let Some(after) = after_name {
            page = self.names_after(after, prefix.map_or("", Name::as_str), wanted).await?;
            let is_ahead = |list: &&Listed| list.name.as_ref().is_some_and(|n| n.as_str() > after);
            page.extend(built_in.iter().filter(is_ahead).cloned());
            page.sort_by(|a, b| a.name.cmp(&b.name));
        }
        if page.len() < wanted && prefix.is_none() {
            let ids = self.unnamed_ids(&built_in, after_id.is_some()).await?;
            let ahead = &ids[ids.partition_point(|&id| Some(id) <= after_id)..];
            let ahead = ahead[..ahead.len().min(wanted - page.len())].to_vec();
            let unnamed = stream::iter(ahead).map(|id| self.read_unnamed(id)).buffered(READS);
            page.extend(unnamed.try_collect::<Vec<_>>().await?);
        }
        let is_cut = page.len() > size;
        page.truncate(size);
        let last = page.last().filter(|_| is_cut);
        let token =
            last.map(|last| last.name.clone().map_or(Reference::Id(last.id), Reference::Name));
        Ok((page, token))
    }

    /// Up to `count` stored names that start with `prefix`. They lie together, from the prefix on.
    async fn names_after(
        &self,
        after: &str,
        prefix: &str,
        count: usize,
    ) -> Result<Vec<Listed>, RegistryError> {
        // The last text before the prefix: no name has a character after `~`.
        let before_prefix = match prefix.as_bytes() {
            [start @ .., last] => format!("{}{}~", &prefix[..start.len()], char::from(last - 1)),
            [] => String::new(),
        };
        let mut names = self.names.after(after.max(&before_prefix), count).await?;
        names.retain(|listed| {
            listed.name.as_ref().is_some_and(|name| name.as_str().starts_with(prefix))
        });
        Ok(names)
    }

    /// Finding them lists the whole store, so only the first page that reaches them must.
    async fn unnamed_ids(
        &self,
        built_in: &[Listed],
        is_later_page: bool,
    ) -> Result<Arc<[DictionaryId]>, RegistryError> {
        let changes = match &*self.unnamed.lock() {
            Unnamed { found: Some((ids, at)), .. }
                if is_later_page && at.elapsed() < UNNAMED_LIFE =>
            {
                return Ok(ids.clone());
            }
            unnamed => unnamed.changes,
        };
        let named = self.names.all().await?;
        let mut taken: HashSet<_> = named.iter().chain(built_in).map(|listed| listed.id).collect();
        drop(named);
        taken.extend(ids_in(&self.store, Folder::Retired).await?);
        let ids = ids_in(&self.store, Folder::Words).await?;
        let ids: Arc<[_]> = ids.into_iter().filter(|id| !taken.contains(id)).collect();
        let mut unnamed = self.unnamed.lock();
        if unnamed.changes == changes && ids.len() <= MOST_UNNAMED_KEPT {
            unnamed.found = Some((ids.clone(), Instant::now()));
        }
        Ok(ids)
    }

    /// A damaged file is listed with no words, so that it hides no other.
    async fn read_unnamed(&self, id: DictionaryId) -> Result<Listed, RegistryError> {
        let start = self.store.read(Key::Words(id), marker::COUNT_BYTES).await?.unwrap_or_default();
        let word_count =
            marker::read_count(&String::from_utf8_lossy(&start)).map_or(0, |(count, _)| count);
        Ok(Listed { name: None, id, word_count })
    }
}

/// The ids that have files in a folder, in order.
pub async fn ids_in(store: &Store, folder: Folder) -> Result<Vec<DictionaryId>, RegistryError> {
    let entries = store.list(folder, "", usize::MAX).await?;
    Ok(entries.iter().filter_map(|entry| DictionaryId::from_hex(&entry.file)).collect())
}
