//! Measures Scoria beside its peers.
