//! The tests of mva-cluster.

mod distances;
mod hard_trees;
mod kmeans_naive;
mod kmeans_reference;
mod linkages;
mod naive;
mod ties;
mod tree_reference;
mod tree_refusals;
mod tree_suite;
