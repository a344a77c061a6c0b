//! Debugging: the Debug Adapter Protocol through the language server, and backtraces.

crate::messages! {
    /// One message of the Debug Adapter Protocol, in either direction.
    pub struct DapParams {
        /// Any name that the client gives the session. An `initialize` request begins it.
        pub session: String,
        /// A request, a response or an event.
        pub message: serde_json::Map<String, serde_json::Value>,
    }

    /// Where a program crashed.
    pub struct Backtrace {
        /// The rank that crashed first. Absent: not an MPI program.
        pub rank: Option<u32>,
        /// The innermost first.
        pub frames: Vec<BacktraceFrame>,
    }

    /// One call of a backtrace.
    pub struct BacktraceFrame {
        /// The function.
        pub name: String,
        /// Its file, relative to the project. Absent for code outside it.
        pub file: Option<String>,
        /// The line, in the text that the run was built from.
        pub line: Option<u32>,
    }
}
