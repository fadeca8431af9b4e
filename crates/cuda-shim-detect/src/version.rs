//! Dotted versions, and requests for them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

/// A version such as `12.9` or `9.10.2`. It keeps the numbers it was given: `12` sorts before `12.0`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Version(Vec<u32>);

/// Text that is not a version or a version request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a version; write one like 12, 12.4 or \">=12.4,<13\"")]
pub struct VersionError(String);

impl Version {
    /// A version with these numbers, the major first.
    pub fn new(numbers: impl Into<Vec<u32>>) -> Self {
        Self(numbers.into())
    }

    /// The first number.
    pub fn major(&self) -> u32 {
        self.number(0)
    }

    /// The second number, or 0.
    pub fn minor(&self) -> u32 {
        self.number(1)
    }

    /// The third number, or 0.
    pub fn patch(&self) -> u32 {
        self.number(2)
    }

    /// The major and minor, which is how NVIDIA names a CUDA release.
    pub fn release(&self) -> Self {
        Self::new([self.major(), self.minor()])
    }

    /// The version as exactly three numbers.
    pub fn triple(&self) -> Self {
        Self::new([self.major(), self.minor(), self.patch()])
    }

    /// The release that a number such as 12040 stands for, here 12.4. The driver and `cuda.h` both use this form.
    pub fn of_packed_release(number: u32) -> Self {
        Self::new([number / 1000, number % 1000 / 10])
    }

    /// The version that `text` starts with, as in `2.11.0+cu130`.
    pub fn leading(text: &str) -> Option<Self> {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        text[..end].trim_end_matches('.').parse().ok()
    }

    /// Compares only as many numbers as `bound` has, so that 12.4.1 equals 12.4.
    pub fn compare_to_bound(&self, bound: &Self) -> Ordering {
        (0..bound.0.len()).map(|index| self.number(index)).cmp(bound.0.iter().copied())
    }

    /// Whether the numbers that both versions have are the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours == theirs)
    }

    /// NVIDIA numbers a release's updates from 0, as in 13.0.2. A component's third number is its build, as in 13.0.88.
    fn is_release_number(&self) -> bool {
        const LOWEST_BUILD: u32 = 10;
        self.0.len() == 3 && self.patch() < LOWEST_BUILD
    }

    /// The first later version that does not start with this one: 9.2 for 9.1.
    pub fn successor(&self) -> Self {
        let mut next = self.clone();
        if let Some(last) = next.0.last_mut() {
            *last = last.saturating_add(1);
        }
        next
    }

    fn number(&self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        // `u32::from_str` alone would accept a plus sign.
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        text.split('.').map(number).collect::<Option<_>>().map(Self).ok_or_else(|| VersionError(text.to_owned()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("."))
    }
}

/// A version request: `12`, `12.4` or `>=12.4,<13`.
///
/// A bound stands for every version that starts with it, so `<=12.4` accepts 12.4.1 and `>12.4` does not.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Requirement(Vec<(Operator, Version)>);

/// An operator's spelling, and the orderings that it accepts.
type Operator = (&'static str, &'static [Ordering]);

const EQUAL: Operator = ("", &[Ordering::Equal]);
const AT_LEAST: Operator = (">=", &[Ordering::Greater, Ordering::Equal]);
const OPERATORS: [Operator; 5] = [
    AT_LEAST,
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

impl Requirement {
    /// Accepts every version of one major, as `12` does.
    pub fn of_major(major: u32) -> Self {
        Self(vec![(EQUAL, Version::new([major]))])
    }

    /// Whether `version` meets every clause.
    pub fn accepts(&self, version: &Version) -> bool {
        self.0.iter().all(|((_, accepted), bound)| accepted.contains(&version.compare_to_bound(bound)))
    }

    /// Whether a toolkit of this version meets every clause. NVIDIA's `release_number` answers a bound such as 13.0.2.
    pub(crate) fn accepts_toolkit(&self, version: &Version, release_number: Option<&Version>) -> bool {
        self.0.iter().all(|((_, accepted), bound)| {
            let compared = release_number.filter(|_| bound.is_release_number()).unwrap_or(version);
            accepted.contains(&compared.compare_to_bound(bound))
        })
    }

    /// Whether some toolkit of this release, a major and a minor, could meet every clause.
    pub fn allows_release(&self, release: &Version) -> bool {
        self.0.iter().all(|((_, accepted), bound)| {
            let is_within = bound.0.len() > 2 && bound.release() == *release;
            is_within || accepted.contains(&release.compare_to_bound(bound))
        })
    }

    /// The first bound that is one of NVIDIA's release numbers.
    pub fn release_number(&self) -> Option<&Version> {
        self.0.iter().map(|(_, bound)| bound).find(|bound| bound.is_release_number())
    }

    /// The clauses that are about a build of the toolkit, such as `12.8.61`, if there are any.
    pub fn builds(&self) -> Option<Self> {
        self.clauses_with(|bound| bound.0.len() > 2 && !bound.is_release_number())
    }

    /// The clauses that are about one of NVIDIA's updates, such as `13.0.2`, if there are any.
    pub fn updates(&self) -> Option<Self> {
        self.clauses_with(Version::is_release_number)
    }

    fn clauses_with(&self, is_wanted: impl Fn(&Version) -> bool) -> Option<Self> {
        let clauses: Vec<_> = self.0.iter().filter(|(_, bound)| is_wanted(bound)).cloned().collect();
        (!clauses.is_empty()).then_some(Self(clauses))
    }

    /// The request as pip and conda write it after a package's name.
    pub fn specifier(&self) -> String {
        let clause = |((sign, _), bound): &(Operator, Version)| match *sign {
            "" => format!("=={bound}.*"),
            "!=" => format!("!={bound}.*"),
            // To pip and conda 9.1.0.70 is above 9.1, and here it equals 9.1.
            ">" => format!(">={}", bound.successor()),
            "<=" => format!("<{}", bound.successor()),
            _ => format!("{sign}{bound}"),
        };
        self.0.iter().map(clause).collect::<Vec<_>>().join(",")
    }

    /// The version that the request names or starts from, if it has one.
    pub fn lowest(&self) -> Option<&Version> {
        self.0.iter().map(|(_, bound)| bound).find(|bound| self.accepts(bound))
    }
}

impl FromStr for Requirement {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let mut clauses = Vec::new();
        for clause in text.split(',') {
            clauses.extend(parse_clause(clause.trim()).ok_or_else(|| VersionError(text.to_owned()))?);
        }
        Ok(Self(clauses))
    }
}

/// As for pip, `~=12.4` is two clauses: at least 12.4, and of the major 12.
fn parse_clause(clause: &str) -> Option<Vec<(Operator, Version)>> {
    if let Some(lowest) = clause.strip_prefix("~=") {
        let (series, _) = lowest.trim().rsplit_once('.')?;
        return Some(vec![(AT_LEAST, lowest.trim().parse().ok()?), (EQUAL, series.parse().ok()?)]);
    }
    let signed = OPERATORS.into_iter().find_map(|operator| Some((operator, clause.strip_prefix(operator.0)?)));
    let (operator, bound) = signed.unwrap_or((EQUAL, clause.trim_start_matches('=')));
    Some(vec![(operator, bound.trim().trim_end_matches(".*").parse().ok()?)])
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.iter().map(|((sign, _), bound)| format!("{sign}{bound}")).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn accepts(request: &str, version: &str) -> bool {
        request.parse::<Requirement>().unwrap().accepts(&version.parse().unwrap())
    }

    #[test]
    fn a_bound_stands_for_every_version_that_starts_with_it() {
        for (request, version, expected) in [
            ("12", "12.9.86", true),
            ("12.1", "12.10", false),
            ("12.10", "12.10.1", true),
            ("==12.4.*", "12.4.1", true),
            ("<=12.4", "12.4.1", true),
            (">12.4", "12.4.1", false),
            (">= 12.4, < 13", "12.9", true),
            (">=12.4,<13", "13.0", false),
            ("!=12", "12.2", false),
            ("~=12.4", "12.9", true),
            ("~=12.4", "12.3", false),
            ("~=12.4", "13.0", false),
            ("~=9.1.1", "9.2.0", false),
        ] {
            assert_eq!(accepts(request, version), expected, "{request} and {version}");
        }
    }

    #[test]
    fn a_specifier_accepts_the_same_versions_as_its_request() {
        for (request, specifier) in [
            ("9.1", "==9.1.*"),
            (">=9.1,<10,!=9.2", ">=9.1,<10,!=9.2.*"),
            (">9.1", ">=9.2"),
            (">8", ">=9"),
            (">=9.1,<=9.1", ">=9.1,<9.2"),
        ] {
            assert_eq!(request.parse::<Requirement>().unwrap().specifier(), specifier);
        }
    }

    #[test]
    fn malformed_requests_are_refused() {
        for text in ["", "12.", ".4", "+12", ">=", "12,", "twelve", "~=12", "99999999999"] {
            assert!(text.parse::<Requirement>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_range_agrees_with_comparing_numbers(low in (9..15u32, 0..12u32), high in 9..15u32, version in (9..15u32, 0..12u32, 0..200u32)) {
            let request = format!(">={}.{},<{high}", low.0, low.1);
            let expected = (version.0, version.1) >= low && version.0 < high;
            prop_assert_eq!(accepts(&request, &format!("{}.{}.{}", version.0, version.1, version.2)), expected);
        }

        #[test]
        fn a_request_survives_printing(text in "(>=|<=|>|<|==|=|!=|) ?[0-9]{1,3}(\\.[0-9]{1,3}){0,2}(, ?<[0-9]{1,2})?") {
            let request: Requirement = text.parse().unwrap();
            prop_assert_eq!(request.to_string().parse::<Requirement>().unwrap(), request);
        }
    }
}
