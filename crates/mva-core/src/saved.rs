//! The form in which models and moments are saved.
//!
//! Whatever is saved is an envelope `{kind, version, model}`. Reading checks the kind and the
//! version before it looks at the model, and checks the model before anyone can use it.

use std::marker::PhantomData;

use faer::{Mat, MatRef};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What can be saved. [`saved_form!`](crate::saved_form) derives the serde traits from it.
pub trait Saved {
    /// The name by which a file says what it holds.
    const KIND: &'static str;
    /// The version of the format that is written.
    const VERSION: u32;

    /// Checks what was read, so that no method can panic on it or give NaN.
    fn check(&self) -> Result<(), String>;
}

/// Implements `Serialize` and `Deserialize` for a [`Saved`] type, given the private struct that
/// lists its fields under `#[serde(remote = "…")]`.
#[macro_export]
macro_rules! saved_form {
    ($model:ty, $fields:ty) => {
        impl serde::Serialize for $model {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                struct Body<'a>(&'a $model);
                impl serde::Serialize for Body<'_> {
                    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                        <$fields>::serialize(self.0, to)
                    }
                }
                $crate::saved::write::<Self, _, _>(Body(self), serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $model {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Body($model);
                impl<'de> serde::Deserialize<'de> for Body {
                    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                        <$fields>::deserialize(from).map(Body)
                    }
                }
                $crate::saved::read(deserializer, |body: Body| body.0)
            }
        }
    };
}

#[derive(Serialize, Deserialize)]
struct Envelope<K, V, B> {
    kind: K,
    version: V,
    model: B,
}

struct KindOf<T>(PhantomData<T>);

impl<'de, T: Saved> Deserialize<'de> for KindOf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match String::deserialize(deserializer)? {
            kind if kind == T::KIND => Ok(Self(PhantomData)),
            kind => Err(D::Error::custom(format!("it holds \"{kind}\", not \"{}\"", T::KIND))),
        }
    }
}

struct VersionOf<T>(PhantomData<T>);

impl<'de, T: Saved> Deserialize<'de> for VersionOf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            0 => Err(D::Error::custom("there is no format version 0")),
            version if version <= T::VERSION => Ok(Self(PhantomData)),
            version => Err(D::Error::custom(format!(
                "it has format version {version}, newer than the {} that this release reads; \
                 upgrade mva",
                T::VERSION
            ))),
        }
    }
}

#[doc(hidden)]
pub fn write<T: Saved, B: Serialize, S: Serializer>(model: B, to: S) -> Result<S::Ok, S::Error> {
    Envelope { kind: T::KIND, version: T::VERSION, model }.serialize(to)
}

#[doc(hidden)]
pub fn read<'de, T: Saved, B: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
    unwrap: fn(B) -> T,
) -> Result<T, D::Error> {
    let model = unwrap(Envelope::<KindOf<T>, VersionOf<T>, B>::deserialize(from)?.model);
    model.check().map_err(|why| D::Error::custom(format!("it is damaged: {why}")))?;
    Ok(model)
}

/// For [`Saved::check`]: fails with `why` unless `holds`.
pub fn require(holds: bool, why: &str) -> Result<(), String> {
    holds.ok_or_else(|| why.to_owned())
}

/// For [`Saved::check`]: the field `name` holds `len` finite numbers.
pub fn require_vector(name: &str, values: &[f64], len: usize) -> Result<(), String> {
    let sound = values.len() == len && values.iter().all(|value| value.is_finite());
    require(sound, &format!("\"{name}\" should hold {len} finite numbers"))
}

/// For [`Saved::check`]: the field `name` is a finite matrix of the given shape.
pub fn require_matrix(name: &str, a: &Mat<f64>, rows: usize, columns: usize) -> Result<(), String> {
    let sound = a.shape() == (rows, columns) && a.is_all_finite();
    require(sound, &format!("\"{name}\" should be {rows} by {columns} finite numbers"))
}

/// A matrix that serialises as a list of rows.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a>(pub MatRef<'a, f64>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(faer::RowRef<'a, f64>);
        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.iter())
            }
        }
        serializer.collect_seq(self.0.row_iter().map(Row))
    }
}

/// For `#[serde(with = "mva_core::saved::matrix")]`: a `Mat<f64>` as a list of rows.
pub mod matrix {
    use super::*;

    /// Writes the rows.
    pub fn serialize<S: Serializer>(matrix: &Mat<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        Rows(matrix.as_ref()).serialize(serializer)
    }

    /// Reads rows of equal length.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mat<f64>, D::Error> {
        let rows = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let columns = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != columns) {
            return Err(D::Error::custom("it is damaged: the rows of a matrix differ in length"));
        }
        Ok(Mat::from_fn(rows.len(), columns, |i, j| rows[i][j]))
    }
}
