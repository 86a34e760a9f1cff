//! A day of the server's calendar.

use crate::error::Error;
use crate::words::{parsed, quote, tidy};
use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::str::FromStr;

const FIRST: Date = Date::constant(1970, 1, 1);

/// A date in the server's time zone, as YYYY-MM-DD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(with = "String", extend("format" = "date"))]
pub struct Day {
    /// 0 is 1 January 1970. Stored records hold this.
    pub number: i32,
}

impl Day {
    pub fn of(date: Date) -> Day {
        Day { number: (date - FIRST).get_days() }
    }

    pub fn date(self) -> Date {
        FIRST.saturating_add(self.number.days())
    }

    pub fn previous(self) -> Day {
        Day { number: self.number - 1 }
    }

    pub fn next(self) -> Day {
        Day { number: self.number + 1 }
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.date().fmt(f)
    }
}

impl FromStr for Day {
    type Err = Error;
    fn from_str(typed: &str) -> Result<Day, Error> {
        match Date::strptime("%Y-%m-%d", tidy(typed)) {
            Ok(date) if date >= FIRST => Ok(Day::of(date)),
            _ => Err(Error::bad_request(format!("{} is not a date as YYYY-MM-DD, from 1970 on", quote(typed)))),
        }
    }
}

impl Serialize for Day {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.number.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Day, D::Error> {
        if from.is_human_readable() {
            parsed(from, "a date", str::parse)
        } else {
            Ok(Day { number: i32::deserialize(from)? })
        }
    }
}
