//! An SQLite file of nvprof or Nsight Systems. Tables exist only where they have rows.
//!
//! Strings are fetched by id and never listed: among them are the job's environment and its secrets.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Interner;

pub(super) struct Database {
    connection: Connection,
    tables: FxHashSet<String>,
    strings: RefCell<FxHashMap<(&'static str, i64), Rc<str>>>,
    threads: RefCell<Interner<i64>>,
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_>>()?;
        Ok(Self { connection, tables, strings: RefCell::default(), threads: RefCell::default() })
    }

    pub(super) fn has(&self, table: &str) -> bool {
        self.tables.contains(table)
    }

    /// Visits `SELECT columns FROM from`, where `from` starts with a table that may be absent. NULL is 0.
    pub(super) fn each<const N: usize>(
        &self,
        columns: &str,
        from: &str,
        mut visit: impl FnMut([i64; N]) -> Result<()>,
    ) -> Result<()> {
        if !self.has(from.split(' ').next().unwrap_or(from)) {
            return Ok(());
        }
        let mut statement = self.connection.prepare(&format!("SELECT {columns} FROM {from}"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let mut values = [0; N];
            for (index, value) in values.iter_mut().enumerate() {
                *value = row.get::<_, Option<i64>>(index)?.unwrap_or(0);
            }
            visit(values)?;
        }
        Ok(())
    }

    /// The rows of a table, by its first column.
    pub(super) fn by_id<const N: usize>(
        &self,
        columns: &str,
        from: &str,
    ) -> Result<FxHashMap<i64, [i64; N]>> {
        let mut all = FxHashMap::default();
        self.each(columns, from, |row: [i64; N]| {
            all.insert(row[0], row);
            Ok(())
        })?;
        Ok(all)
    }

    /// The text in a column of one row. Empty where there is none.
    pub(super) fn text(&self, (table, column, key): Texts, id: i64) -> Result<Rc<str>> {
        if let Some(known) = self.strings.borrow().get(&(table, id)) {
            return Ok(known.clone());
        }
        let mut statement = self
            .connection
            .prepare_cached(&format!("SELECT {column} FROM {table} WHERE {key} = ?"))?;
        let lossy = |row: &rusqlite::Row| {
            Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes().unwrap_or_default()).into())
        };
        let text: Rc<str> = statement.query_row([id], lossy).optional()?.unwrap_or_default();
        self.strings.borrow_mut().insert((table, id), text.clone());
        Ok(text)
    }

    /// Threads are numbered as they appear.
    pub(super) fn thread(&self, id: i64) -> u32 {
        self.threads.borrow_mut().intern(id)
    }
}

/// A table, its column of text, and its key.
pub(super) type Texts = (&'static str, &'static str, &'static str);
