//! What a name's file records, and how a name may move.

use std::sync::Arc;

use bytes::Bytes;
use rungs_core::dictionary::{DictionaryId, quoted};
use sha2::{Digest, Sha256};

use super::Name;

const MOST_EARLIER: usize = 20;

/// The name to give a dictionary, and whether the name may leave another.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub name: Option<Name>,
    pub replace: bool,
    /// The name moves only from this id.
    pub expected_id: Option<DictionaryId>,
}

impl Naming {
    /// Reads a request's fields, where empty means none. A failure has the field and the cause.
    pub fn parse(
        name: &str,
        replace: bool,
        expected_id: &str,
    ) -> Result<Self, (&'static str, String)> {
        let name = Some(name).filter(|name| !name.is_empty()).map(Name::parse);
        let name = name.transpose().map_err(|cause| ("name", cause))?;
        let expected_id = match expected_id {
            "" => Ok(None),
            _ if name.is_none() || !replace => Err("it needs a name and replace".into()),
            text => DictionaryId::parse(text)
                .map(Some)
                .ok_or_else(|| format!("{} is not an id", quoted(text))),
        };
        Ok(Self {
            name,
            replace,
            expected_id: expected_id.map_err(|cause| ("expected_id", cause))?,
        })
    }
}

/// What a name or an id stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub id: DictionaryId,
    /// The ids that the name had before, newest first.
    pub earlier_ids: Arc<[DictionaryId]>,
}

impl From<DictionaryId> for Target {
    fn from(id: DictionaryId) -> Self {
        Self { id, earlier_ids: Arc::default() }
    }
}

impl Target {
    pub(super) fn moved_to(&self, id: DictionaryId) -> Self {
        let earlier = [self.id].into_iter().chain(self.earlier_ids.iter().copied());
        Self { id, earlier_ids: earlier.take(MOST_EARLIER).collect() }
    }
}

pub(super) struct NameFile {
    pub target: Target,
    pub word_count: u32,
}

impl NameFile {
    /// Enough for any sound file.
    pub const MOST_BYTES: usize = 2048;

    /// One line, which ends with a checksum, since a damaged id would still look like one.
    pub fn write(&self) -> Bytes {
        let Self { target: Target { id, earlier_ids }, word_count } = self;
        let earlier: Vec<_> = earlier_ids.iter().map(DictionaryId::to_string).collect();
        let line = match earlier.join(",") {
            ids if ids.is_empty() => format!("# rungs name format=1 id={id} words={word_count}"),
            ids => format!("# rungs name format=2 id={id} words={word_count} earlier={ids}"),
        };
        format!("{line} check={}\n", hex::encode(&Sha256::digest(&line)[..4])).into()
    }

    pub fn read(file: &[u8]) -> Option<Self> {
        let text = str::from_utf8(file).ok()?;
        let field = |key| text.split(' ').find_map(|field: &str| field.strip_prefix(key));
        let earlier = field("earlier=").unwrap_or_default().split_terminator(',');
        let target = Target {
            id: DictionaryId::parse(field("id=")?)?,
            earlier_ids: earlier.map(DictionaryId::parse).collect::<Option<_>>()?,
        };
        Some(Self { target, word_count: field("words=")?.parse().ok()? })
            .filter(|read| read.write() == file)
    }
}
