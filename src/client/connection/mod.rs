//! Finds the replicas that an address stands for, connects to them, and follows their health.

mod address;
mod codec;
pub mod connect;
pub mod link;
pub mod replica;
pub mod replicas;
pub mod server_name;
