//! A profile as a file, in each format that `export` offers.

use std::path::Path;

use heatline_runs::{Error, Result, Showing};

/// Returns a few words on what the file holds.
pub(crate) fn export(showing: &Showing, format: &str, path: &Path) -> Result<&'static str> {
    let (text, content) = match format.to_lowercase().as_str() {
        "html" => (super::exported_page(showing)?, "with the project's sources inside"),
        "filter" => (showing.loaded.filter()?.to_owned(), "the functions too short to measure"),
        _ => {
            return Err(Error::Usage(format!(
                "there is no format {format:?}; choose html or filter"
            )));
        }
    };
    std::fs::write(path, text)
        .map_err(|cause| Error::Io { action: format!("write {}", path.display()), cause })?;
    Ok(content)
}
