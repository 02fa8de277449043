//! Connections that say nothing, their cap, and credentials that change.
