//! A stored column, which is a leaf of the schema's tree, and what its values mean.

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor};

use super::writer::{Remarks, Writer};
use crate::Texts;
use crate::calendar::{self, DAY, SECOND};

#[derive(Clone, Debug)]
pub(super) struct Leaf {
    /// Its place among the leaves of its file.
    pub(super) index: usize,
    /// The names of its structures and its own, joined by points.
    pub(super) name: String,
    pub(super) descriptor: ColumnDescPtr,
    pub(super) meaning: Meaning,
    /// For each list around it, from the outside in, the definition level of an item of that list.
    pub(super) lists: Vec<i16>,
    pub(super) is_index: bool,
    pub(super) is_category: bool,
}

/// Times are counts of a unit, which is given in nanoseconds.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Number,
    Logical,
    Words,
    Bytes,
    Uuid,
    /// Months, days and milliseconds.
    Interval,
    Date,
    Time(i128),
    Duration(i128),
    Timestamp {
        unit: i128,
        is_utc: bool,
    },
    Period(String),
}

impl Leaf {
    pub(super) fn new(schema: &SchemaDescriptor, index: usize, writer: &Writer) -> Self {
        let descriptor = schema.column(index);
        let (name, lists) = descend(schema, index);
        let remarks =
            writer.columns.get(schema.get_column_root(index).name()).cloned().unwrap_or_default();
        let is_index = remarks.is_index
            || name.starts_with("__index_level_")
            || (name.is_empty() && index == 0);
        let (is_category, meaning) = (remarks.is_category, Meaning::new(&descriptor, remarks));
        Self { index, name, descriptor, meaning, lists, is_index, is_category }
    }

    /// What its numbers become when they are stored, if they have less than double precision.
    pub(super) fn rounding(&self) -> Option<fn(f64) -> f64> {
        match (self.descriptor.physical_type(), self.descriptor.logical_type_ref()) {
            (Type::FLOAT, _) => Some(|x| f64::from(x as f32)),
            (_, Some(LogicalType::Float16)) => Some(|x| half::f16::from_f64(x).into()),
            _ => None,
        }
    }

    pub(super) fn is_float(&self) -> bool {
        self.descriptor.physical_type() == Type::DOUBLE || self.rounding().is_some()
    }
}

/// The name of a leaf, without the steps that only wrap a list's items, and the levels of its lists.
fn descend(schema: &SchemaDescriptor, index: usize) -> (String, Vec<i16>) {
    let (descriptor, mut node) = (schema.column(index), schema.get_column_root(index));
    let mut steps = descriptor.path().parts().iter().skip(1);
    let (mut names, mut lists, mut level, mut wrappers) = (Vec::new(), Vec::new(), 0, 0);
    loop {
        let info = node.get_basic_info();
        let repetition =
            if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED };
        level += i16::from(repetition != Repetition::REQUIRED);
        lists.extend((repetition == Repetition::REPEATED).then_some(level));
        let children = if node.is_group() { node.get_fields() } else { &[] };
        names.extend((wrappers == 0).then(|| node.name()));
        // A list is a group that holds a repeated group, which holds the item.
        wrappers = match info.converted_type() {
            ConvertedType::LIST => 2,
            ConvertedType::MAP => 1,
            _ => usize::from(wrappers == 2 && children.len() == 1),
        };
        match steps.next().and_then(|step| children.iter().find(|child| child.name() == step)) {
            Some(child) => node = child,
            None => return (names.join(".").trim().into(), lists),
        }
    }
}

impl Meaning {
    fn new(leaf: &ColumnDescriptor, remarks: Remarks) -> Self {
        use ConvertedType::*;
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (leaf.logical_type_ref(), leaf.converted_type(), leaf.physical_type()) {
            (Some(LogicalType::Timestamp(own)), ..) => {
                Self::Timestamp { unit: nanoseconds(&own.unit), is_utc: own.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(own)), ..) => Self::Time(nanoseconds(&own.unit)),
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (Some(LogicalType::Float16), ..) | (_, DECIMAL, _) => Self::Number,
            (_, TIMESTAMP_MILLIS, _) => Self::Timestamp { unit: 1_000_000, is_utc: true },
            (_, TIMESTAMP_MICROS, _) => Self::Timestamp { unit: 1000, is_utc: true },
            (_, TIME_MILLIS, _) => Self::Time(1_000_000),
            (_, TIME_MICROS, _) => Self::Time(1000),
            (_, INTERVAL, _) => Self::Interval,
            (_, DATE, _) => Self::Date,
            (_, UTF8 | ENUM | JSON, _) => Self::Words,
            (.., Type::BOOLEAN) => Self::Logical,
            (.., Type::INT96) => Self::Timestamp { unit: 1, is_utc: false },
            (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Self::Bytes,
            _ => (remarks.duration.map(Self::Duration))
                .or(remarks.period.map(Self::Period))
                .unwrap_or(Self::Number),
        }
    }

    /// What a column of this meaning holds, for a message.
    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Logical => "truth values",
            Self::Words => "text",
            Self::Bytes | Self::Uuid => "bytes",
            Self::Date | Self::Timestamp { .. } => "dates",
            Self::Time(_) => "times",
            Self::Interval => "intervals",
            Self::Duration(_) => "durations",
            Self::Period(_) => "periods",
        }
    }

    /// A truth value is 1 or 0, and a duration is in seconds.
    pub(super) fn number(&self, field: &Field) -> f64 {
        match (self, field) {
            (Self::Duration(unit), &Field::Long(count)) => (i128::from(count) * unit) as f64 / 1e9,
            (_, &Field::Bool(value)) => value.into(),
            (_, &Field::UInt(value)) => value.into(),
            (_, &Field::ULong(value)) => value as f64,
            (_, &Field::Float16(value)) => value.into(),
            (_, &Field::Float(value)) => value.into(),
            (_, &Field::Double(value)) => value,
            (_, Field::Decimal(_)) => field.to_string().parse().unwrap_or(f64::NAN),
            _ => count(field).map_or(f64::NAN, |count| count as f64),
        }
    }

    /// Adds a value as text, with every digit.
    pub(super) fn write(&self, field: &Field, to: &mut Texts) {
        match (self, count(field), field) {
            (Self::Date, Some(days), _) => to.push(&calendar::date(days)),
            (Self::Time(unit) | Self::Duration(unit), Some(count), _) => {
                to.push(&calendar::clock(i128::from(count) * unit));
            }
            (Self::Timestamp { unit, is_utc }, Some(count), _) => {
                let zone = if *is_utc { "+00:00" } else { "" };
                to.push(&(calendar::timestamp(i128::from(count) * unit) + zone));
            }
            (Self::Period(frequency), Some(count), _) => to.push(&period(frequency, count)),
            (_, Some(count), _) => to.push(count.format_into(&mut core::fmt::NumBuffer::new())),
            (.., Field::Null) => to.push(""),
            (.., Field::Str(text)) => to.push(text.trim()),
            (.., Field::Bytes(bytes)) => to.push(&self.bytes(bytes.data())),
            (.., &Field::Float(value)) => to.push_single(value),
            (.., Field::Float16(_) | Field::Double(_)) => to.push_number(self.number(field)),
            (.., Field::Decimal(_)) => to.push(field.to_string().trim_suffix('.')),
            _ => to.push_display(field),
        }
    }

    /// Bytes are text if they can be, since old writers did not mark strings, and else hexadecimal.
    fn bytes(&self, bytes: &[u8]) -> String {
        let hexadecimal =
            |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match str::from_utf8(bytes) {
            _ if let (Self::Interval, &[months, days, time]) = (self, bytes.as_chunks().0) => {
                let [months, days, milliseconds] = [months, days, time].map(u32::from_le_bytes);
                format!("P{months}M{days}DT{}S", f64::from(milliseconds) / 1000.0)
            }
            _ if *self == Self::Uuid && bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hexadecimal(&bytes[group])).join("-")
            }
            Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
                text.trim().into()
            }
            _ => hexadecimal(bytes),
        }
    }
}

/// A whole number that fits 64 bits with a sign.
fn count(field: &Field) -> Option<i64> {
    use Field::*;
    Some(match *field {
        Byte(value) => value.into(),
        UByte(value) => value.into(),
        Short(value) => value.into(),
        UShort(value) => value.into(),
        Int(value) | Date(value) | TimeMillis(value) => value.into(),
        Long(value) | TimeMicros(value) | TimestampMillis(value) | TimestampMicros(value) => value,
        _ => return None,
    })
}

/// pandas counts periods from the one in which 1970 starts. One of a rarer frequency stays a count.
fn period(frequency: &str, count: i64) -> String {
    let moment = |unit: i128| calendar::timestamp(i128::from(count) * unit);
    let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, ""));
    match unit.trim_start_matches(|c: char| c.is_ascii_digit()) {
        "Y" | "A" => calendar::period(count, 1970, 1),
        "Q" => calendar::period(count, 1970, 4),
        "M" => calendar::period(count, 1970, 12),
        "W" => {
            // The anchor is the week's last day. With Sunday, week 1 starts on 29 December 1969.
            let days = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
            let shift = days.iter().position(|&day| day == anchor).unwrap_or(0) as i64;
            let day =
                |offset| calendar::date(count.saturating_mul(7).saturating_add(shift + offset));
            format!("{}/{}", day(-10), day(-4))
        }
        "D" => calendar::date(count),
        "h" | "H" => moment(DAY / 24),
        "min" | "T" => moment(60 * SECOND),
        "s" | "S" => moment(SECOND),
        _ => count.to_string(),
    }
}
