//! Saving and reading as dependent crates do it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A value after each way of saving and reading it.
#[derive(Debug)]
pub struct RoundTrips<M> {
    /// Through JSON, with every bit kept.
    pub json: M,
    /// Through postcard, which does not describe itself, and so cannot serve serde's `untagged`,
    /// `flatten` or `skip_serializing_if`.
    pub binary: M,
    /// Through JSON with last bits changed, as serde_json does without `float_roundtrip`.
    pub rounded: M,
}

/// Saves a value in each way, and reads it again.
pub fn round_trips<M: Serialize + DeserializeOwned>(value: &M) -> RoundTrips<M> {
    let json = serde_json::to_string(value).expect("it saves as JSON");
    let bytes = postcard::to_stdvec(value).expect("it saves with postcard");
    let mut rounded: Value = serde_json::from_str(&json).expect("it is JSON");
    change_last_bits(&mut rounded);
    RoundTrips {
        json: serde_json::from_str(&json).expect("it reads from JSON"),
        binary: postcard::from_bytes(&bytes).expect("it reads with postcard"),
        rounded: serde_json::from_value(rounded).expect("it reads with its last bits changed"),
    }
}

/// Cargo turns a feature on for the whole workspace, so the lossy reader has to be imitated. Like
/// it, this keeps short numbers such as 0.5 exact, and equal numbers equal.
fn change_last_bits(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(change_last_bits),
        Value::Object(fields) => fields.values_mut().for_each(change_last_bits),
        Value::Number(number) if number.is_f64() && number.to_string().len() > 15 => {
            let bits = number.as_f64().expect("a float").to_bits();
            *value = f64::from_bits(bits ^ 1).into();
        }
        _ => {}
    }
}
