#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The target cannot be reached, or no longer. Trying again may help.
    #[error("{0}")]
    Connection(String),
    /// The target or the user refused the login. Trying again may lock the account.
    #[error("{0}")]
    Login(String),
    /// A command failed on the target; this holds its own words.
    #[error("{0}")]
    Command(String),
    #[error("cannot {action}: {cause}")]
    Local { action: String, cause: std::io::Error },
    /// The caller ended a transfer.
    #[error("stopped")]
    Stopped,
}

impl Error {
    pub(crate) fn local(verb: &str, path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Local { action: format!("{verb} {}", path.display()), cause }
    }
}
