//! Shares the limits on calls and bytes among callers.
//!
//! One caller may use all of a limit. When a second caller finds it full, the caller that holds the
//! most *gives way*, for as long as it holds more than the second would: some of its calls end, with
//! an error that is worth retrying.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use rungs_core::work::{Budget, Permit, Quota};
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::service::connection::Peer;
use crate::service::errors::Fault;
use crate::service::scheduler::CallerQueues;

/// The time that a call which gives way has to send its status. Only closing
/// the connection frees a call whose caller does not read.
const LEAVING_TIME: Duration = Duration::from_secs(1);

/// Who makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallerId {
    /// By its digest.
    Token([u8; 32]),
    Address(IpAddr),
    /// The server itself, as it warms dictionaries.
    Server,
}

impl From<IpAddr> for CallerId {
    /// An IPv6 host can take any address of its /64 network, so those count as one.
    fn from(address: IpAddr) -> Self {
        Self::Address(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

/// The calls in progress of one token or address.
#[derive(Default)]
pub struct Caller {
    pub queues: Arc<CallerQueues>,
    /// In the order of their admission.
    calls: Mutex<BTreeMap<u64, CallEntry>>,
}

struct CallEntry {
    handle: Arc<CallHandle>,
    /// Set once the call has been told to give way.
    leaving: Option<AbortOnDropHandle<()>>,
}

/// Counts a call under `--max-calls`, until this is dropped.
pub struct CallPermit {
    caller: Arc<Caller>,
    number: u64,
    /// Another call gave way to this one, and may not have ended yet.
    pub is_handed_over: bool,
    _permit: Permit,
}

impl Drop for CallPermit {
    fn drop(&mut self) {
        self.caller.calls.lock().remove(&self.number);
    }
}

/// What one caller has of a limit.
struct Holding {
    caller: Arc<Caller>,
    /// The amount and number of each call that is staying. The first to give way is last.
    calls: Vec<(usize, u64)>,
    total: usize,
    /// What its other calls are about to free.
    leaving: usize,
}

impl Holding {
    fn of(caller: Arc<Caller>, amount: impl Fn(&CallHandle) -> usize) -> Self {
        let (mut calls, mut leaving) = (Vec::new(), 0);
        for (&number, call) in caller.calls.lock().iter() {
            match call.leaving {
                Some(_) => leaving += amount(&call.handle),
                None => calls.push((amount(&call.handle), number)),
            }
        }
        calls.sort_unstable();
        Self { total: calls.iter().map(|call| call.0).sum(), caller, calls, leaving }
    }
}

pub struct Callers {
    max_calls: Arc<Quota>,
    in_flight: Arc<Budget>,
    /// Held while calls are chosen to give way, so that no call is chosen twice.
    known: Mutex<HashMap<CallerId, Weak<Caller>>>,
    admissions: AtomicU64,
}

impl Callers {
    pub fn new(max_calls: Arc<Quota>, in_flight: Arc<Budget>) -> Self {
        Self { max_calls, in_flight, known: Mutex::default(), admissions: 0.into() }
    }

    /// A caller is remembered only while it has calls.
    pub fn get(&self, id: CallerId) -> Arc<Caller> {
        let mut known = self.known.lock();
        known.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| {
            if known.len() == known.capacity() {
                known.retain(|_, caller| caller.strong_count() > 0);
            }
            let caller = Arc::default();
            known.insert(id, Arc::downgrade(&caller));
            caller
        })
    }

    /// Admits a call if there is room, or if another caller's newest call must give way.
    ///
    /// If the caller `is_public`, its own oldest call gives way where no other must. Strangers share
    /// such a token, and one of them could otherwise fill its share with calls that never finish.
    pub fn admit(
        &self,
        caller: &Arc<Caller>,
        handle: &Arc<CallHandle>,
        is_public: bool,
    ) -> Option<CallPermit> {
        let free = self.max_calls.try_take();
        let is_handed_over = free.is_none();
        // The lock is held until this call counts towards its caller's holding.
        let known = is_handed_over.then(|| self.known.lock());
        if let Some(known) = &known {
            let mut others = holdings(known, caller, |_| 1);
            let own = Holding::of(caller.clone(), |_| 1);
            if !give_way(&mut others, own.total + 1, 1, "--max-calls") {
                // Counting the calls that are still leaving bounds how far the limit is passed.
                (is_public && own.leaving < own.total).then_some(())?;
                let mut calls = caller.calls.lock();
                let oldest = calls.values_mut().find(|call| call.leaving.is_none())?;
                oldest.leaving = Some(oldest.handle.give_way("--max-calls"));
            }
        }
        let number = self.admissions.fetch_add(1, Relaxed);
        caller.calls.lock().insert(number, CallEntry { handle: handle.clone(), leaving: None });
        let _permit = free.unwrap_or_else(|| self.max_calls.take());
        Some(CallPermit { caller: caller.clone(), number, is_handed_over, _permit })
    }

    /// Has other callers give way, so that this one's call can have `more` bytes. Runs `take` if
    /// that is a fair share, and passes the limit by at most `overdraft` until their calls end.
    pub fn make_room(
        &self,
        caller: &Arc<Caller>,
        more: usize,
        overdraft: usize,
        take: impl FnOnce(),
    ) -> bool {
        let known = self.known.lock();
        let bytes = |handle: &CallHandle| handle.memory.drawn_now();
        let mut others = holdings(&known, caller, bytes);
        if others.is_empty() {
            return false;
        }
        let wanted = Holding::of(caller.clone(), bytes).total.saturating_add(more);
        let excess =
            self.in_flight.used().saturating_add(more).saturating_sub(self.in_flight.limit());
        let leaving: usize = others.iter().map(|other| other.leaving).sum();
        // Bytes that ending calls will free go only to a caller that holds less than theirs does.
        let is_due = others.iter().any(|other| other.total + other.leaving > wanted)
            && give_way(
                &mut others,
                wanted,
                excess.saturating_sub(leaving),
                "--max-bytes-in-flight",
            );
        (is_due && excess <= overdraft).then(take).is_some()
    }
}

/// The holdings of all callers but one.
fn holdings(
    known: &HashMap<CallerId, Weak<Caller>>,
    but: &Arc<Caller>,
    amount: impl Fn(&CallHandle) -> usize,
) -> Vec<Holding> {
    let others = known.values().filter_map(Weak::upgrade).filter(|other| !Arc::ptr_eq(other, but));
    others.map(|other| Holding::of(other, &amount)).collect()
}

/// Frees `needed` from the callers that hold more than `wanted`, or else ends no call at all.
fn give_way(others: &mut [Holding], wanted: usize, needed: usize, flag: &'static str) -> bool {
    let (mut chosen, mut freed) = (Vec::new(), 0);
    while freed < needed {
        let largest = others.iter_mut().max_by_key(|other| other.total);
        let Some(largest) = largest.filter(|largest| largest.total > wanted) else { return false };
        let Some((amount, number)) = largest.calls.pop() else { return false };
        (largest.total, freed) = (largest.total - amount, freed + amount);
        chosen.push((largest.caller.clone(), number));
    }
    for (caller, number) in chosen {
        if let Some(call) = caller.calls.lock().get_mut(&number) {
            call.leaving = Some(call.handle.give_way(flag));
        }
    }
    true
}

/// The memory that a call holds, and the means to end the call from outside its handler.
pub struct CallHandle {
    pub memory: Arc<Budget>,
    peer: Peer,
    /// The runtime that moves bytes. The workers' own has no timers.
    pub runtime: Handle,
    fault: Mutex<Option<Fault>>,
    has_fault: Notify,
}

impl CallHandle {
    pub fn new(memory: Arc<Budget>, peer: Peer) -> Arc<Self> {
        let (fault, has_fault) = Default::default();
        Arc::new(Self { memory, peer, runtime: Handle::current(), fault, has_fault })
    }

    /// Ends the call from outside its handler.
    pub fn end(&self, fault: Fault) {
        self.fault.lock().get_or_insert(fault);
        self.has_fault.notify_waiters();
    }

    /// Waits for `end`.
    pub async fn ended(&self) -> Fault {
        loop {
            let notified = self.has_fault.notified();
            if let Some(fault) = self.fault.lock().take() {
                return fault;
            }
            notified.await;
        }
    }

    /// Ends the call for another caller's sake. Its connection is closed too,
    /// unless the timer that this returns is dropped in time.
    pub fn give_way(&self, flag: &'static str) -> AbortOnDropHandle<()> {
        self.end(Fault::GaveWay { flag });
        AbortOnDropHandle::new(self.runtime.spawn(self.peer.clone().hang_up_after(LEAVING_TIME)))
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use rungs_core::work::Lease;

    use super::*;

    type TestCall = (Arc<CallHandle>, CallPermit, Lease);

    fn start(callers: &Callers, token: u8, bytes: usize) -> Option<TestCall> {
        let handle = CallHandle::new(callers.in_flight.account(0), Peer::default());
        let permit = callers.admit(&callers.get(CallerId::Token([token; 32])), &handle, false)?;
        let held = handle.memory.hold(bytes);
        Some((handle, permit, held))
    }

    /// Which calls have been ended since this was last asked.
    fn ended(calls: &[TestCall]) -> Vec<usize> {
        (0..calls.len()).filter(|&at| calls[at].0.ended().now_or_never().is_some()).collect()
    }

    #[tokio::test]
    async fn the_newest_calls_give_way_until_the_callers_are_even() {
        let callers = Callers::new(Quota::new(5), Budget::unlimited());
        let all = |token| Vec::from_iter(std::iter::from_fn(|| start(&callers, token, 0)));
        let (first, second) = (all(1), all(2));
        assert_eq!((first.len(), second.len(), ended(&first)), (5, 2, vec![3, 4]));
        assert!(all(1).is_empty() && ended(&second).is_empty());
    }

    #[tokio::test]
    async fn the_largest_calls_give_way_but_only_for_a_fair_share_of_the_bytes() {
        let callers = Callers::new(Quota::new(9), Budget::new(100));
        let first = [20, 30, 25, 25].map(|bytes| start(&callers, 1, bytes).unwrap());
        let _second = start(&callers, 2, 0);
        let ask = |token, more, overdraft| {
            callers.make_room(&callers.get(CallerId::Token([token; 32])), more, overdraft, || ())
        };
        assert!(!ask(1, 1, 100) && !ask(2, 60, 100) && ended(&first).is_empty());
        assert!(!ask(2, 40, 10));
        assert_eq!(ended(&first), [1, 3]);
        assert!(ask(2, 40, 40) && ended(&first).is_empty());
    }

    #[test]
    fn an_ipv6_network_is_one_caller() {
        let id = |address: &str| CallerId::from(address.parse::<IpAddr>().unwrap());
        assert_eq!(
            [id("2001:db8::1"), id("::ffff:10.0.0.1")],
            [id("2001:db8::2:2"), id("10.0.0.1")]
        );
        assert!(id("2001:db8::1") != id("2001:db8:0:1::1") && id("10.0.0.1") != id("10.0.0.2"));
    }
}
