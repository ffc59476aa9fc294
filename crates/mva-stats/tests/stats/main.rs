//! Checks of `mva-stats` against mpmath, R, naive references and simulation.

mod correlations;
mod distributions;
mod hard_input;
mod layouts;
mod reference;
mod robust;
mod simulation;
mod suite;
mod summaries;
