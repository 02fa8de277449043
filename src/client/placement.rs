//! What all the tries of one job share: which dictionary it is pinned to, which replica gets the
//! next try, and whether that replica must first be sent the dictionary.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tonic::Status;

use super::Client;
use super::error::{ClientError, least_pause};
use super::link::{Link, TOO_OLD};
use super::replica::{Claim, Replica};
use super::uploads::Upload;

const NOT_FOUND: &str = "DICTIONARY_NOT_FOUND";
/// Refusals that come of one replica's store, limits or release, and not of the request.
const LOCAL_REASONS: [&str; 5] =
    [NOT_FOUND, "DICTIONARY_DAMAGED", "DICTIONARY_TOO_LARGE", "STORE_REFUSED", TOO_OLD];
/// How long a replica that refused is left out of a job that goes on without it.
const ASK_AGAIN: Duration = Duration::from_secs(5);

/// The dictionary on its way to one replica. Any try that waits for it drives it.
pub type PendingUpload = Shared<BoxFuture<'static, Result<(), Status>>>;

pub struct Placement {
    pub client: Client,
    upload: Option<Upload>,
    state: Mutex<PlacementState>,
}

#[derive(Default)]
struct PlacementState {
    /// The name or id that the caller gave, until a reply gives the id.
    dictionary: String,
    /// Some replica has answered.
    is_under_way: bool,
    refusals: Vec<(Arc<Replica>, Status, Instant)>,
    uploads: Vec<(Arc<Replica>, PendingUpload)>,
}

impl Placement {
    pub fn new(client: &Client, dictionary: &str) -> Arc<Self> {
        let upload = client.uploads.find(dictionary);
        let state = Mutex::new(PlacementState {
            dictionary: dictionary.into(),
            ..PlacementState::default()
        });
        Arc::new(Self { client: client.clone(), upload, state })
    }

    /// What a request should name as its dictionary.
    pub fn dictionary(&self) -> String {
        self.state.lock().dictionary.clone()
    }

    /// Keeps the job to the id that a reply gave, even if the name moves.
    pub fn pin(&self, id: String) {
        self.state.lock().dictionary = id;
    }

    pub fn link(&self, replica: &Replica) -> Link {
        Link::new(replica.transport.clone(), self.client.settings.clone())
    }

    /// Those that have not refused the job.
    fn willing(&self, state: &PlacementState) -> Vec<Arc<Replica>> {
        let mut all = self.client.replicas.all();
        all.retain(|replica| !state.refusals.iter().any(|(other, ..)| Arc::ptr_eq(other, replica)));
        all
    }

    /// How many replicas could take work now.
    pub fn ready_count(&self) -> usize {
        self.willing(&self.state.lock()).iter().filter(|replica| replica.is_up()).count()
    }

    /// Picks the first replica that is up until the name has been resolved to an id, and then the
    /// least busy one. If all are down, they take turns.
    pub fn choose(&self) -> Result<Claim, ClientError> {
        self.client.replicas.look_for_more();
        let state = self.state.lock();
        let rank = |replica: &Arc<Replica>| {
            (replica.failed_at(), state.is_under_way.then(|| replica.load()))
        };
        match self.willing(&state).into_iter().min_by_key(rank) {
            Some(replica) => Ok(replica.claim()),
            None => Err(ClientError::refused(&state.refusals[0].1)),
        }
    }

    /// What must reach a replica before it is called.
    pub fn pending_upload(&self, replica: &Arc<Replica>) -> Option<PendingUpload> {
        let state = self.state.lock();
        state
            .uploads
            .iter()
            .find(|(other, _)| Arc::ptr_eq(other, replica))
            .map(|(_, pending)| pending.clone())
    }

    pub fn note_progress(&self) {
        let mut state = self.state.lock();
        state.is_under_way = true;
        state.refusals.retain(|(_, _, at)| at.elapsed() < ASK_AGAIN);
    }

    /// Forgets what was uploaded to a failed replica, which may restart with an empty store.
    pub fn note_failure(&self, replica: &Arc<Replica>) {
        self.state.lock().uploads.retain(|(other, _)| !Arc::ptr_eq(other, replica));
    }

    /// Fails unless another replica, or this one after an upload, might do better.
    pub fn note_refusal(
        &self,
        replica: &Arc<Replica>,
        status: Status,
        has_uploaded: bool,
    ) -> Result<(), ClientError> {
        let error = ClientError::refused(&status);
        if !LOCAL_REASONS.iter().any(|reason| error.has_reason(reason)) {
            return Err(error);
        }
        match self.upload.as_ref().filter(|_| error.has_reason(NOT_FOUND) && !has_uploaded) {
            Some(_) if self.pending_upload(replica).is_some() => {}
            Some(upload) => {
                // A replica that will not take the list is one that lacks it.
                let explain =
                    |failure| if least_pause(&failure).is_some() { failure } else { status };
                let pending = upload(self.link(replica)).map_ok(drop).map_err(explain);
                self.state.lock().uploads.push((replica.clone(), pending.boxed().shared()));
            }
            None => {
                self.note_failure(replica);
                self.state.lock().refusals.push((replica.clone(), status, Instant::now()));
            }
        }
        Ok(())
    }

    /// Why the job cannot begin, if all that are up have refused it. Waiting for
    /// the others would only hold up the news of a mistyped name.
    pub fn refusal_at_start(&self) -> Option<ClientError> {
        let is_hopeless = self.ready_count() == 0;
        let state = self.state.lock();
        let refusal = state.refusals.first().filter(|_| is_hopeless && !state.is_under_way);
        refusal.map(|(_, status, _)| ClientError::refused(status))
    }
}
