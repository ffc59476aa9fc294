//! The command, run as a user runs it. Each command has a module.

mod ca;
mod discrim;
mod factor;
mod formats;
mod frame;
mod hclust;
mod helpers;
mod kmeans;
mod losses;
mod manual;
mod moments;
mod page;
mod pca;
mod profile;
mod saved;
mod stats;
