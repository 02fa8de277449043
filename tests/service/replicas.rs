//! One job over several replicas.
