//! Cuts a large value into slices that are each quick to copy, and joins them again. The page
//! handles one slice in a task, so a district is many short pauses and not one long one.
//!
//! What makes a value large is its runs: vectors of numbers, and lists of students. The slices
//! carry stretches of those. The last also carries the outline, which is the rest of the value
//! with a number in the place of each run.

use std::{borrow::Cow, cell::RefCell, ops::Range};

use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::exam::Student;

/// What one slice may hold, in bytes of numbers.
const SLICE: usize = 8 << 20;
/// A student takes as long to copy as this many bytes of numbers.
const STUDENT: usize = 256;

/// A run, or a stretch of one. Numbers are told apart only by their alignment.
#[derive(Serialize, Deserialize)]
pub enum Run<'a> {
    Halves(#[serde(with = "serde_bytes")] &'a [u8]),
    Words(#[serde(with = "serde_bytes")] &'a [u8]),
    Students(Cow<'a, [Student]>),
}

impl<'a> Run<'a> {
    pub fn numbers<T: Pod>(values: &'a [T]) -> Self {
        const { assert!(matches!(align_of::<T>(), 2 | 4)) };
        (if align_of::<T>() == 2 { Self::Halves } else { Self::Words })(bytemuck::cast_slice(values))
    }

    /// How many items it has, and what each weighs.
    fn size(&self) -> (usize, usize) {
        match self {
            Self::Halves(bytes) => (bytes.len() / 2, 2),
            Self::Words(bytes) => (bytes.len() / 4, 4),
            Self::Students(students) => (students.len(), STUDENT),
        }
    }

    fn stretch(&self, Range { start, end }: Range<usize>) -> Run<'_> {
        match self {
            Self::Halves(bytes) => Run::Halves(&bytes[2 * start..2 * end]),
            Self::Words(bytes) => Run::Words(&bytes[4 * start..4 * end]),
            Self::Students(students) => Run::Students(students[start..end].into()),
        }
    }
}

/// A stretch, after its run's number and length.
type Stretch<'a> = (u32, usize, Run<'a>);

/// A run being joined. It is of one of the three kinds, and the other two stay empty.
#[derive(Default)]
pub struct Joined {
    halves: Vec<u16>,
    words: Vec<u32>,
    pub students: Vec<Student>,
}

impl Joined {
    pub fn numbers<T: Pod>(self) -> Vec<T> {
        if align_of::<T>() == 2 { bytemuck::cast_vec(self.halves) } else { bytemuck::cast_vec(self.words) }
    }
}

/// A walk through a value, which copies the stretches that fall in one slice.
#[derive(Default)]
struct Cut {
    slice: usize,
    runs: u32,
    weight: u64,
    stretches: Vec<u8>,
}

thread_local! {
    // Serde gives a field no way to reach its caller.
    static CUTTING: RefCell<Option<Cut>> = const { RefCell::new(None) };
    static JOINING: RefCell<Option<Vec<Joined>>> = const { RefCell::new(None) };
}

/// The run's number, if a value is being cut.
pub fn set_aside(run: Run<'_>) -> Option<u32> {
    CUTTING.with_borrow_mut(|cut| {
        let (cut, (count, each)) = (cut.as_mut()?, run.size());
        let first_in = |slice: usize| {
            (slice as u64 * SLICE as u64).saturating_sub(cut.weight).div_ceil(each as u64).min(count as u64) as usize
        };
        let items = first_in(cut.slice)..first_in(cut.slice + 1);
        if !items.is_empty() {
            cut.stretches.extend(encode::<Stretch<'_>>(&(cut.runs, count, run.stretch(items))));
        }
        cut.weight += count as u64 * each as u64;
        cut.runs += 1;
        Some(cut.runs - 1)
    })
}

pub fn is_joining() -> bool {
    JOINING.with_borrow(Option::is_some)
}

pub fn take(number: u32) -> Joined {
    JOINING.with_borrow_mut(|runs| runs.as_mut()?.get_mut(number as usize).map(std::mem::take)).unwrap_or_default()
}

pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("messages are plain data")
}

pub struct Slice {
    pub stretches: Vec<u8>,
    /// Present in the last slice only.
    pub outline: Option<Vec<u8>>,
}

/// The value's slices, each made when it is asked for.
pub fn cut(value: &impl Serialize) -> impl Iterator<Item = Slice> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let slice = next?;
        CUTTING.set(Some(Cut { slice, ..Cut::default() }));
        let (outline, Cut { weight, stretches, .. }) = (encode(value), CUTTING.take()?);
        // The outline of a value with several slices is work enough for a task of its own.
        next = (weight > slice.max(1) as u64 * SLICE as u64).then_some(slice + 1);
        Some(Slice { stretches, outline: next.is_none().then_some(outline) })
    })
}

/// The runs of the slices so far.
#[derive(Default)]
pub struct Joiner(Vec<Joined>);

impl Joiner {
    pub fn add(&mut self, mut stretches: &[u8]) -> postcard::Result<()> {
        fn extend<T: Pod>(run: &mut Vec<T>, count: usize, bytes: &[u8]) {
            let start = run.len();
            run.reserve_exact(count - start);
            run.resize(start + bytes.len() / size_of::<T>(), T::zeroed());
            bytemuck::cast_slice_mut(&mut run[start..]).copy_from_slice(bytes);
        }
        while !stretches.is_empty() {
            let ((number, count, stretch), rest): (Stretch<'_>, _) = postcard::take_from_bytes(stretches)?;
            self.0.resize_with(number as usize + 1, Joined::default);
            let run = &mut self.0[number as usize];
            match stretch {
                Run::Halves(bytes) => extend(&mut run.halves, count, bytes),
                Run::Words(bytes) => extend(&mut run.words, count, bytes),
                Run::Students(students) => run.students.extend(students.into_owned()),
            }
            stretches = rest;
        }
        Ok(())
    }

    /// The whole value, which takes over the runs without copying them.
    pub fn finish<T: DeserializeOwned>(self, outline: &[u8]) -> postcard::Result<T> {
        JOINING.set(Some(self.0));
        let value = postcard::from_bytes(outline);
        JOINING.take();
        value
    }
}

/// For a list of students: `#[serde(with = "slices::students")]`.
pub mod students {
    use std::sync::Arc;

    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(students: &[Student], serializer: S) -> Result<S::Ok, S::Error> {
        match set_aside(Run::Students(students.into())) {
            Some(number) => serializer.serialize_u32(number),
            None => students.serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<Vec<Student>>, D::Error> {
        if is_joining() { Ok(take(u32::deserialize(from)?).students.into()) } else { Arc::deserialize(from) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        exam::Paper,
        simulate::{Dice, Exam},
    };

    #[test]
    fn papers_of_any_size_come_through_whole_in_slices_of_a_bounded_size() {
        let mut dice = Dice::new(1);
        let exam = Exam::new(30, 4, 0.3, &mut dice);
        let mut paper = |students| exam.paper("", &exam.sit(&dice.levels(students), |_, _| 0.0, &mut dice).points, 0);
        let (large, small) = (paper(40_000), paper(3));
        let absent = Paper { absent: Arc::clone(&large.students), ..Paper::default() };
        for (papers, expected) in [(vec![small.clone()], 1), (vec![small.clone(), large, absent, small], 5)] {
            let (mut joiner, mut outline, mut count) = (Joiner::default(), None, 0);
            for slice in cut(&papers) {
                assert!(outline.is_none() && slice.stretches.len() < SLICE + 1000);
                joiner.add(&slice.stretches).unwrap();
                (outline, count) = (slice.outline, count + 1);
            }
            let outline = outline.unwrap();
            assert!(outline.len() < 10_000);
            assert_eq!(count, expected);
            assert!(joiner.finish::<Vec<Paper>>(&outline).unwrap() == papers);
        }
    }
}
