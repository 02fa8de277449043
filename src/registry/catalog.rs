//! What the store's files mean: words under their id, names that point to ids, and marks that
//! retire ids.
//!
//! The store has no transactions, so each change is ordered to leave a sound catalog wherever it is
//! cut short.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryFutureExt, TryStreamExt, stream};
use parking_lot::Mutex;
use rungs_core::dictionary::{BuiltIn, Dictionary, DictionaryId, format, marker};
use tokio::time::Instant;

use super::name_files::{NameFile, NameFiles, READS};
use super::store::{Folder, IfExists, Key, Store};
use super::{Listed, Name, Naming, Reference, RegistryError, StoreTrouble, Target};
use crate::offload::blocking;

/// Tries at writing a name while other replicas write it too.
const NAME_TRIES: u32 = 16;
/// How long later pages may use the unnamed ids that an earlier page found. The contract allows
/// five seconds for another replica's change to show.
const UNNAMED_LIFE: Duration = Duration::from_secs(3);
/// The most unnamed ids that are kept between pages, which take 20 MiB beside their names.
const MOST_UNNAMED_KEPT: usize = 1 << 19;

pub struct Catalog {
    store: Store,
    names: NameFiles,
    unnamed: Mutex<Unnamed>,
}

/// An id that has no name, with the first name that has it as an earlier id.
type UnnamedId = (DictionaryId, Option<Arc<Name>>);

/// The ids that have no name, kept from one page of a listing to the next.
#[derive(Default)]
struct Unnamed {
    /// In order, with when they were found.
    found: Option<(Arc<[UnnamedId]>, Instant)>,
    /// Counts this replica's own changes, so that ids found during a change are not kept.
    changes: u64,
}

/// Forgets the unnamed ids when a change to the store ends, even if it fails or is cancelled.
struct ChangeGuard<'a>(&'a Mutex<Unnamed>);

impl Drop for ChangeGuard<'_> {
    fn drop(&mut self) {
        let mut unnamed = self.0.lock();
        *unnamed = Unnamed { found: None, changes: unnamed.changes + 1 };
    }
}

/// Logs a change to a name when dropped, so even if its call is cancelled midway. The call's span
/// says whose token made it.
struct NameChange<'a> {
    name: &'a Name,
    from: Option<DictionaryId>,
    to: Option<DictionaryId>,
    /// Unset while that is not known.
    is_applied: Option<bool>,
}

impl Drop for NameChange<'_> {
    fn drop(&mut self) {
        let [from, to] = [self.from, self.to].map(|id| id.map(tracing::field::display));
        match self.is_applied {
            Some(true) => tracing::info!(name = %self.name, from, to, "a name changed"),
            None => tracing::warn!(name = %self.name, from, to, "a name may have changed"),
            Some(false) => {}
        }
    }
}

impl Catalog {
    pub fn new(store: Store) -> Self {
        Self { names: NameFiles::new(store.clone()), store, unnamed: Mutex::default() }
    }

    pub(super) async fn resolve(&self, reference: &Reference) -> Result<Target, RegistryError> {
        let found = match reference {
            Reference::Name(name) => self.names.read(name).await?.map(|file| file.target),
            Reference::Id(id) => self.is_usable(*id).await?.then(|| Target::from(*id)),
        };
        found.ok_or_else(|| RegistryError::NotFound(reference.clone()))
    }

    /// A retired id is still usable if it has a name, since a registration may have raced with
    /// the retiring.
    async fn is_usable(&self, id: DictionaryId) -> Result<bool, RegistryError> {
        // Only to a read does S3 say whether it is the file or the whole bucket that is missing.
        let mark = self.store.read(Key::Retired(id), 0);
        let (words, mark) = tokio::try_join!(self.store.size(Key::Words(id)), mark)?;
        Ok(words.is_some() && (mark.is_none() || self.is_named(id).await?))
    }

    /// Always writes the words afresh, which repairs a damaged file. Hands the dictionary back,
    /// with what its name now stands for.
    pub(super) async fn register(
        &self,
        dictionary: Dictionary,
        naming: &Naming,
    ) -> Result<(Dictionary, Target), RegistryError> {
        let (id, word_count) = (DictionaryId::from(&dictionary), dictionary.word_count() as u32);
        // A small read first refuses a taken name, or a store that is down, before the large write.
        match &naming.name {
            Some(name) => self.check_name(name, id, naming).await.map(drop)?,
            None => self.store.read(Key::Retired(id), 0).await.map(drop)?,
        }
        let _change = ChangeGuard(&self.unnamed);
        let (file, dictionary) = blocking(|| (format::write(&dictionary), dictionary)).await;
        self.store.write(Key::Words(id), file.into(), IfExists::Replace).await?;
        self.store.delete(Key::Retired(id)).await?;
        let target = match &naming.name {
            Some(name) => self.write_name(name, id, word_count, naming).await?,
            None => id.into(),
        };
        Ok((dictionary, target))
    }

    /// What a name's file holds, if the name may be given to `id`.
    async fn check_name(
        &self,
        name: &Name,
        id: DictionaryId,
        naming: &Naming,
    ) -> Result<NameState, RegistryError> {
        let held = match self.names.read(name).await {
            Ok(file) => file.map_or(NameState::Free, NameState::Sound),
            Err(RegistryError::Damaged { .. }) => NameState::Damaged,
            Err(error) => return Err(error),
        };
        let found = if let NameState::Sound(file) = &held { Some(file.target.id) } else { None };
        match (found, naming.expected_id) {
            // A call whose reply was lost may be repeated.
            (Some(found), _) if found == id => Ok(held),
            (Some(id), _) if !naming.replace => {
                Err(RegistryError::NameTaken { name: name.clone(), id })
            }
            (_, Some(expected)) if found != Some(expected) => {
                Err(RegistryError::NameMoved { name: name.clone(), expected, found })
            }
            _ => Ok(held),
        }
    }

    /// Writes only over the file that it has read, so that the name's earlier ids miss no other move.
    async fn write_name(
        &self,
        name: &Name,
        id: DictionaryId,
        word_count: u32,
        naming: &Naming,
    ) -> Result<Target, RegistryError> {
        for tried in 0..NAME_TRIES {
            let (target, left, if_exists) = match self.check_name(name, id, naming).await? {
                NameState::Sound(file) if file.target.id == id => {
                    return Ok(file.target);
                }
                NameState::Sound(file) => {
                    self.keep_usable(file.target.id).await?;
                    (
                        file.target.moved_to(id),
                        Some(file.target.id),
                        IfExists::ReplaceOnly(file.write()),
                    )
                }
                NameState::Free => (id.into(), None, IfExists::Keep),
                NameState::Damaged => (id.into(), None, IfExists::Replace),
            };
            let file = NameFile { target, word_count };
            let writing = self.store.write(Key::Name(name), file.write(), if_exists);
            if self.change_name(name, left, Some(&file.target), writing).await? {
                return Ok(file.target);
            }
            // S3 also reports a conflict with a write that is still under way, and may yet fail.
            tokio::time::sleep(Duration::from_millis(10) * tried).await;
        }
        Err(StoreTrouble::Down.error(format!("writes to the name {name} keep conflicting")))
    }

    /// Runs a write or a delete of a name's file, tells whether that took effect, and logs it.
    ///
    /// S3 may apply a request and still answer 500, and the retry then conflicts with the first
    /// try. So after a conflict or an outage the name is read back.
    async fn change_name(
        &self,
        name: &Name,
        from: Option<DictionaryId>,
        to: Option<&Target>,
        change: impl Future<Output = Result<bool, RegistryError>>,
    ) -> Result<bool, RegistryError> {
        let mut log = NameChange { name, from, to: to.map(|to| to.id), is_applied: None };
        let answer = change.await;
        log.is_applied = match &answer {
            Ok(true) => Some(true),
            Err(RegistryError::Store {
                trouble: StoreTrouble::Refused | StoreTrouble::Full,
                ..
            }) => Some(false),
            _ => match (self.names.read(name).await, to) {
                (Ok(None), None) => Some(true),
                // Another writer may already have moved the name on from there.
                (Ok(Some(NameFile { target, .. })), Some(to))
                    if target == *to || target == to.moved_to(target.id) =>
                {
                    Some(true)
                }
                // A request that got no answer may yet be applied.
                (Ok(_), _) if answer.is_ok() => Some(false),
                _ => None,
            },
        };
        if log.is_applied == Some(true) { Ok(true) } else { answer }
    }

    pub(super) async fn delete_name(&self, name: &Name) -> Result<(), RegistryError> {
        let _change = ChangeGuard(&self.unnamed);
        let id = match self.resolve(&Reference::Name(name.clone())).await {
            Err(RegistryError::Damaged { .. }) => None,
            target => Some(target?.id),
        };
        if let Some(id) = id {
            self.keep_usable(id).await?;
        }
        let deleting = self.store.delete(Key::Name(name)).map_ok(|()| true);
        self.change_name(name, id, None, deleting).await.map(drop)
    }

    /// An id that is about to lose a name must not become retired by an old mark.
    async fn keep_usable(&self, id: DictionaryId) -> Result<(), RegistryError> {
        self.store.delete(Key::Retired(id)).await
    }

    /// Only writes a mark, since removing the words could race with a registration.
    pub(super) async fn retire(&self, id: DictionaryId) -> Result<(), RegistryError> {
        self.resolve(&Reference::Id(id)).await?;
        check_unused(id, &self.names.all().await?)?;
        let _change = ChangeGuard(&self.unnamed);
        let mark = Bytes::from_static(b"# rungs retired format=1\n");
        let mut marked = self.store.write(Key::Retired(id), mark, IfExists::Replace).await;
        if let Err(RegistryError::Store { trouble: StoreTrouble::Full, summary, .. }) = &mut marked
        {
            *summary +=
                &format!("; to free it, stop every server and run: rungs dictionary purge {id}");
        }
        marked.map(drop)
    }

    /// Removes the words of retired ids and of `also`, and returns those ids. It writes nothing, so
    /// it works on a store too full for a mark. No server may be running.
    pub async fn purge(&self, also: &[DictionaryId]) -> Result<Vec<DictionaryId>, RegistryError> {
        let mut names = Vec::new();
        // A damaged name stops the purge: it may point to any of these ids.
        for (name, _) in self.names.list("", usize::MAX).await? {
            names.extend(self.names.read(&name).await?.map(|file| (name, file)));
        }
        for &id in also {
            check_unused(id, &names)?;
            self.store
                .size(Key::Words(id))
                .await?
                .ok_or(RegistryError::NotFound(Reference::Id(id)))?;
        }
        let named: HashSet<_> = names.iter().map(|(_, file)| file.target.id).collect();
        let (retired, mut purged) = (self.ids_in(Folder::Retired).await?, Vec::new());
        for &id in BTreeSet::from_iter(retired.iter().chain(also)) {
            if !named.contains(&id) {
                self.store.delete(Key::Words(id)).await?;
                purged.push(id);
            }
            self.store.delete(Key::Retired(id)).await?;
        }
        Ok(purged)
    }

    async fn is_named(&self, id: DictionaryId) -> Result<bool, RegistryError> {
        Ok(self.names.all().await?.iter().any(|(_, file)| file.target.id == id))
    }

    async fn ids_in(&self, folder: Folder) -> Result<Vec<DictionaryId>, RegistryError> {
        let entries = self.store.list(folder, "", usize::MAX).await?;
        Ok(entries.iter().filter_map(|entry| DictionaryId::from_hex(&entry.file)).collect())
    }

    /// See [`Registry::list`](super::Registry::list).
    pub(super) async fn page(
        &self,
        prefix: Option<&Name>,
        after: Option<Reference>,
        size: usize,
    ) -> Result<(Vec<Listed>, Option<Reference>), RegistryError> {
        let built_in = Vec::from_iter(BuiltIn::named().map(Listed::built_in));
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
            let ahead = &ids[ids.partition_point(|&(id, _)| Some(id) <= after_id)..];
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

    /// Finding the unnamed ids lists the whole store, so later pages reuse what the first found.
    async fn unnamed_ids(
        &self,
        built_in: &[Listed],
        is_later_page: bool,
    ) -> Result<Arc<[UnnamedId]>, RegistryError> {
        let changes = match &*self.unnamed.lock() {
            Unnamed { found: Some((ids, at)), .. }
                if is_later_page && at.elapsed() < UNNAMED_LIFE =>
            {
                return Ok(ids.clone());
            }
            unnamed => unnamed.changes,
        };
        let mut taken: HashSet<_> = built_in.iter().map(|listed| listed.id).collect();
        let mut histories = HashMap::new();
        for (name, NameFile { target, .. }) in self.names.all().await? {
            let name = Arc::new(name);
            taken.insert(target.id);
            for &id in &*target.earlier_ids {
                histories.entry(id).or_insert_with(|| name.clone());
            }
        }
        taken.extend(self.ids_in(Folder::Retired).await?);
        let ids = self.ids_in(Folder::Words).await?;
        let ids: Arc<[_]> = ids
            .into_iter()
            .filter(|id| !taken.contains(id))
            .map(|id| (id, histories.remove(&id)))
            .collect();
        let mut unnamed = self.unnamed.lock();
        if unnamed.changes == changes && ids.len() <= MOST_UNNAMED_KEPT {
            unnamed.found = Some((ids.clone(), Instant::now()));
        }
        Ok(ids)
    }

    /// A damaged file is listed with no words, so that it does not fail the whole page.
    async fn read_unnamed(&self, (id, history_of): UnnamedId) -> Result<Listed, RegistryError> {
        let start = self.store.read(Key::Words(id), marker::COUNT_BYTES).await?.unwrap_or_default();
        let word_count =
            marker::read_count(&String::from_utf8_lossy(&start)).map_or(0, |(count, _)| count);
        Ok(Listed { name: None, id, word_count, history_of: history_of.map(Arc::unwrap_or_clone) })
    }
}

/// Refuses to remove an id that a name points to, or has in its history.
fn check_unused(id: DictionaryId, names: &[(Name, NameFile)]) -> Result<(), RegistryError> {
    if let Some((name, _)) = names.iter().find(|(_, file)| file.target.id == id) {
        return Err(RegistryError::StillNamed { name: name.clone(), id });
    }
    match names.iter().find(|(_, file)| file.target.earlier_ids.contains(&id)) {
        Some((name, _)) => Err(RegistryError::InHistory { name: name.clone(), id }),
        None => Ok(()),
    }
}

/// The state of a name's file.
enum NameState {
    Free,
    Sound(NameFile),
    Damaged,
}
