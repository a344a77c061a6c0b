//! What the passes over all ranks found, as bytes that can be kept for the next time.

use super::members::Found;
use crate::model::{FileId, Profile};

/// The bytes hold for one profile, one metric and one build of heatline; their keeper sees to that.
#[derive(Default)]
pub struct Memo {
    pub bytes: Vec<u8>,
    /// The bytes that were given did not fit, and have been replaced.
    pub is_new: bool,
}

/// All else that the passes depend on: which files are the project's, and each function's file.
type Setting = (Vec<bool>, Vec<Option<FileId>>);

impl Memo {
    pub(super) fn recall_or<E>(
        &mut self,
        profile: &Profile,
        in_project: &[bool],
        find: impl FnOnce() -> Result<Found, E>,
    ) -> Result<Found, E> {
        let setting: Setting =
            (in_project.to_vec(), profile.functions.iter().map(|function| function.file).collect());
        match postcard::from_bytes::<(Setting, Found)>(&self.bytes) {
            Ok((then, found)) if then == setting => Ok(found),
            _ => find().inspect(|found| {
                *self = Self {
                    bytes: postcard::to_stdvec(&(setting, found)).unwrap_or_default(),
                    is_new: true,
                };
            }),
        }
    }
}
