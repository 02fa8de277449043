//! Where a game's work is done: in this process, or on servers.

mod calls;
mod fork;
mod local;
mod remote;

pub use calls::{Backend, Place};
pub use fork::after_fork;
pub use local::{Local, Resources};
pub use remote::Remote;
