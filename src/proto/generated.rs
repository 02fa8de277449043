//! The types and stubs generated from `proto/`.
#![allow(missing_docs, clippy::all)]

tonic::include_proto!("rungs.v1");

/// The contract's encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
