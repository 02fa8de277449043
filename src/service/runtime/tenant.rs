//! A call as its caller's rivals see it: the memory that it holds, and the means to end it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rungs_core::work::Budget;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::service::errors::Fault;
use crate::service::socket::Peer;

/// The time that a call which gives way has to send its status. Only closing
/// the connection frees a call whose caller does not read.
const LEAVING_TIME: Duration = Duration::from_secs(1);

pub struct Tenant {
    pub memory: Arc<Budget>,
    peer: Peer,
    /// The runtime that moves bytes. The workers' own has no timers.
    pub runtime: Handle,
    fault: Mutex<Option<Fault>>,
    has_fault: Notify,
}

impl Tenant {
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
