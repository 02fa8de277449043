//! The limits on memory, under callers that try them.
