//! Turns a query's two texts into locations in a graph.

use std::borrow::Cow;
use std::sync::Arc;

use crate::dictionary::letter_count;
use crate::graph::{Endpoints, Graph, Location, Node, View};
use crate::work::{WorkMeter, WorkingMemory};

/// An unlisted word with up to this many neighbours needs no memory set aside.
const FEW_NEIGHBOURS: usize = 1024;
/// What a neighbour takes while it is found: a number and a location, in lists that double.
const NEIGHBOUR_BYTES: usize = 24;

/// Why a query has no ladder. Where several causes hold, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsolvable {
    /// The begin or the end is not a valid word.
    #[error("the begin or the end is not a valid word")]
    InvalidWord,
    /// The ends differ in their number of letters, and no move changes that.
    #[error("the ends differ in length")]
    LengthMismatch,
    /// The rules want the begin word listed, and it is not.
    #[error("the begin word is not listed")]
    BeginUnlisted,
    /// The rules want the end word listed, and it is not.
    #[error("the end word is not listed")]
    EndUnlisted,
    /// The query is sound, but no ladder joins its ends.
    #[error("no ladder joins the ends")]
    NoLadder,
}

impl Unsolvable {
    /// Its name in the contract, without the prefix and in lower case.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidWord => "invalid_word",
            Self::LengthMismatch => "length_mismatch",
            Self::BeginUnlisted => "begin_unlisted",
            Self::EndUnlisted => "end_unlisted",
            Self::NoLadder => "no_ladder",
        }
    }
}

/// One end of a query.
pub enum End {
    Listed(Location),
    /// A word outside the graph, with the listed words that are one move from it,
    /// and the memory for those if they are many.
    Unlisted(String, Vec<Location>, #[expect(dead_code)] Option<Box<WorkingMemory>>),
}

impl End {
    pub(super) async fn locate(
        view: &View,
        graph: &Graph,
        word: Cow<'_, str>,
        meter: &mut WorkMeter,
    ) -> Self {
        if let Some(location) = view.location(graph, word.as_bytes()) {
            return Self::Listed(location);
        }
        let (mut most, mut memory) = (FEW_NEIGHBOURS, None::<Box<WorkingMemory>>);
        loop {
            if let Some(neighbours) = view.neighbours(graph, &word, most, meter) {
                let bytes = neighbours.capacity() * size_of::<Location>();
                memory.iter_mut().for_each(|memory| memory.settle(bytes));
                return Self::Unlisted(word.into_owned(), neighbours, memory);
            }
            most *= 4;
            memory.get_or_insert_default().grow(view.executor(), NEIGHBOUR_BYTES * most).await;
        }
    }

    /// Where ladders enter or leave the graph, ordered by node and so by component.
    #[inline]
    pub(super) fn locations(&self) -> &[Location] {
        match self {
            Self::Listed(location) => std::slice::from_ref(location),
            Self::Unlisted(_, neighbours, _) => neighbours,
        }
    }

    pub(super) fn unlisted_word(&self) -> Option<&str> {
        match self {
            Self::Listed(_) => None,
            Self::Unlisted(word, ..) => Some(word),
        }
    }

    /// Drops the neighbours that are in no component of the other end.
    fn keep_joined_to(&mut self, other: &Self) {
        if let Self::Unlisted(_, neighbours, _) = self {
            let others = other.locations();
            neighbours
                .retain(|n| others.binary_search_by_key(&n.component, |o| o.component).is_ok());
        }
    }
}

/// A sound query. Each end's locations lie in components that the other end has too.
pub struct ResolvedQuery<'v> {
    pub(super) view: &'v View,
    pub(super) graph: &'v Arc<Graph>,
    pub(super) begin: End,
    pub(super) end: End,
    /// The steps, if the ladder never enters the graph: two unlisted ends that
    /// are the same word or one move apart.
    pub(super) outside_steps: Option<u32>,
}

impl<'v> ResolvedQuery<'v> {
    /// Normalises only those texts that are not listed words as they stand.
    #[inline]
    pub async fn find(
        view: &'v View,
        (begin, end): (&[u8], &[u8]),
        meter: &mut WorkMeter,
    ) -> Result<Self, Unsolvable> {
        meter.spend(20);
        match view.locations(begin, end) {
            Some((graph, begin, end)) => {
                Self::new(view, graph, End::Listed(begin), End::Listed(end))
            }
            None => Box::pin(Self::find_unusual(view, begin, end, meter)).await,
        }
    }

    async fn find_unusual(
        view: &'v View,
        begin: &[u8],
        end: &[u8],
        meter: &mut WorkMeter,
    ) -> Result<Self, Unsolvable> {
        meter.spend(100 + begin.len() + end.len());
        let word = |bytes| view.dictionary().normalize(str::from_utf8(bytes).ok()?).ok();
        let (begin, end) = word(begin).zip(word(end)).ok_or(Unsolvable::InvalidWord)?;
        let letters = letter_count(begin.as_bytes());
        if letters != letter_count(end.as_bytes()) && !view.moves().insert_delete {
            return Err(Unsolvable::LengthMismatch);
        }
        let graph = view.graph(letters).await;
        let unlisted = |word: &str| view.location(graph, word.as_bytes()).is_none();
        if view.endpoints() == Endpoints::BothListed && unlisted(&begin) {
            return Err(Unsolvable::BeginUnlisted);
        }
        if view.endpoints() != Endpoints::Any && unlisted(&end) {
            return Err(Unsolvable::EndUnlisted);
        }
        let mut begin = End::locate(view, graph, begin, meter).await;
        let mut end = End::locate(view, graph, end, meter).await;
        if let Some((from, to)) = begin.unlisted_word().zip(end.unlisted_word())
            && (from == to || view.moves().join(from, to))
        {
            let outside_steps = Some(u32::from(from != to));
            return Ok(Self { view, graph, begin, end, outside_steps });
        }
        begin.keep_joined_to(&end);
        end.keep_joined_to(&begin);
        Self::new(view, graph, begin, end)
    }

    #[inline]
    fn new(
        view: &'v View,
        graph: &'v Arc<Graph>,
        begin: End,
        end: End,
    ) -> Result<Self, Unsolvable> {
        match (begin.locations().first(), end.locations().first()) {
            (Some(from), Some(to)) if from.component == to.component => {
                Ok(Self { view, graph, begin, end, outside_steps: None })
            }
            _ => Err(Unsolvable::NoLadder),
        }
    }

    /// The begin and the end, in normal form.
    pub fn words(&self) -> [&str; 2] {
        [&self.begin, &self.end].map(|end| match end {
            End::Listed(location) => self.word_at(location.node),
            End::Unlisted(word, ..) => word.as_str(),
        })
    }

    #[inline]
    pub(super) fn word_at(&self, node: Node) -> &'v str {
        self.view.dictionary().word(self.graph.word(node))
    }

    /// The one component that every ladder runs through, if there is just one.
    #[inline]
    pub(super) fn component(&self) -> Option<u32> {
        let locations = self.end.locations();
        let first = locations.first()?.component;
        (locations.last()?.component == first).then_some(first)
    }

    /// The steps between the unlisted ends and the graph.
    #[inline]
    pub(super) fn steps_to_enter(&self) -> u32 {
        u32::from(self.begin.unlisted_word().is_some())
            + u32::from(self.end.unlisted_word().is_some())
    }
}
