//! The text of one file (Valgrind's manual, "Callgrind Format Specification").

use rustc_hash::FxHashMap;

use crate::model::Interner;

/// Callgrind has under twenty.
const MOST_EVENTS: usize = 64;

/// Each part indexes [`Dump::names`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Context {
    pub object: u32,
    pub file: u32,
    pub name: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Place {
    pub function: Context,
    /// Not the function's own where code was inlined.
    pub file: u32,
    pub line: u32,
    /// Where there is one, the costs are those of the calls, and all below them.
    pub callee: Option<Context>,
}

#[derive(Default)]
pub(super) struct Costs {
    /// By event.
    pub values: Vec<u64>,
    pub calls: u64,
    /// The line at which the callee is entered.
    pub entry: u32,
}

#[derive(Default)]
pub(super) struct Dump {
    pub names: Interner<String>,
    pub events: Vec<String>,
    pub pid: u64,
    pub thread: u32,
    pub places: FxHashMap<Place, Costs>,
    /// It ends with totals, and its lines add up to them.
    pub is_whole: bool,
}

#[derive(Default)]
struct Parser {
    dump: Dump,
    /// By kind of name and number.
    abbreviations: FxHashMap<(u8, u64), u32>,
    /// How many positions start a line, and which of them is the source line.
    positions: (usize, Option<usize>),
    line: u64,
    object: u32,
    function_file: u32,
    file: u32,
    function: Context,
    callee: (Option<u32>, Option<u32>, u32),
    /// The count and entry line of a call whose cost is on the next line.
    call: Option<(u64, u32)>,
    /// Of the first event, since the last totals.
    sum: u64,
    is_damaged: bool,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Dump, String> {
    let mut parser = Parser { positions: (1, Some(0)), ..Parser::default() };
    parser.dump.names.intern("???".to_owned());
    for (number, line) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
        let text = String::from_utf8_lossy(line.trim_ascii());
        // The last line of a cut file may hold half a number.
        if line.ends_with(b"\n") || text.starts_with("totals:") {
            let problem = || {
                format!("line {number} is damaged; copy the file again, or run the program again")
            };
            parser.line(&text).ok_or_else(problem)?;
        }
    }
    if parser.dump.events.is_empty() {
        return Err("the file is cut short before its first cost; run the program again".to_owned());
    }
    Ok(Dump { is_whole: parser.dump.is_whole && !parser.is_damaged, ..parser.dump })
}

fn number(word: &str) -> Option<u64> {
    word.strip_prefix("0x")
        .map_or_else(|| word.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

impl Parser {
    fn line(&mut self, line: &str) -> Option<()> {
        if line.starts_with(|first: char| first.is_ascii_digit() || "+-*".contains(first)) {
            // Before the header stands whatever else was saved in the file.
            return if self.dump.events.is_empty() { Some(()) } else { self.costs(line) };
        }
        let Some(end) = line.find([':', '=']) else { return Some(()) };
        let value = line[end + 1..].trim_start();
        match &line[..=end] {
            "ob=" => self.object = self.name(b'o', value)?,
            "fl=" => {
                (self.function_file, self.file) = self.name(b'f', value).map(|file| (file, file))?
            }
            "fi=" | "fe=" => self.file = self.name(b'f', value)?,
            "fn=" => {
                self.function = Context {
                    object: self.object,
                    file: self.function_file,
                    name: self.name(b'n', value)?,
                };
                self.file = self.function_file;
            }
            "cob=" => self.callee.0 = Some(self.name(b'o', value)?),
            "cfi=" | "cfl=" => self.callee.1 = Some(self.name(b'f', value)?),
            "cfn=" => self.callee.2 = self.name(b'n', value)?,
            // Jumps are of no use here, but may define a name.
            "jfi=" => _ = self.name(b'f', value)?,
            "jfn=" => _ = self.name(b'n', value)?,
            "calls=" => {
                let mut words = value.split_ascii_whitespace();
                self.call = Some((number(words.next()?)?, self.position(&mut words)? as u32));
            }
            "positions:" => {
                let words = || value.split_ascii_whitespace();
                self.positions = (words().count(), words().position(|word| word == "line"));
            }
            "events:" => {
                let events: Vec<String> =
                    value.split_ascii_whitespace().map(str::to_owned).collect();
                let is_same = self.dump.events.is_empty() || self.dump.events == events;
                self.dump.events =
                    Some(events).filter(|events| is_same && events.len() <= MOST_EVENTS)?;
            }
            "pid:" => self.dump.pid = number(value).unwrap_or(0),
            "thread:" => self.dump.thread = value.parse::<u32>().ok()?.saturating_sub(1),
            "totals:" => {
                let total = value.split_ascii_whitespace().next().map_or(Some(0), number);
                self.is_damaged |= total != Some(std::mem::take(&mut self.sum));
                self.dump.is_whole = true;
            }
            _ => {}
        }
        Some(())
    }

    /// `(7) name` defines a number, which `(7)` then stands for.
    fn name(&mut self, kind: u8, text: &str) -> Option<u32> {
        let numbered = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        match numbered.and_then(|(digits, name)| Some((digits.parse().ok()?, name.trim_start()))) {
            Some((number, "")) => self.abbreviations.get(&(kind, number)).copied(),
            Some((number, name)) => {
                let name = self.dump.names.intern(name.to_owned());
                self.abbreviations.insert((kind, number), name);
                Some(name)
            }
            None => Some(self.dump.names.intern(text.to_owned())),
        }
    }

    /// Takes all positions, and gives the source line, which may count from the one before.
    fn position<'a>(&self, words: &mut impl Iterator<Item = &'a str>) -> Option<u64> {
        let mut line = 0;
        for index in 0..self.positions.0 {
            let word = words.next()?;
            line = match word.as_bytes()[0] {
                _ if Some(index) != self.positions.1 => continue,
                b'*' => self.line,
                b'+' => self.line.checked_add(number(&word[1..])?)?,
                b'-' => self.line.checked_sub(number(&word[1..])?)?,
                _ => number(word)?,
            };
        }
        Some(line)
    }

    fn costs(&mut self, line: &str) -> Option<()> {
        let mut words = line.split_ascii_whitespace();
        self.line = self.position(&mut words)?;
        let call = self.call.take();
        let callee = call.map(|_| Context {
            object: self.callee.0.take().unwrap_or(self.object),
            file: self.callee.1.take().unwrap_or(self.file),
            name: self.callee.2,
        });
        let place = Place {
            function: self.function,
            file: self.file,
            line: self.line.try_into().ok()?,
            callee,
        };
        let costs = self.dump.places.entry(place).or_default();
        costs.values.resize(self.dump.events.len(), 0);
        for (event, word) in words.enumerate() {
            let (sum, value) = (costs.values.get_mut(event)?, number(word)?);
            *sum = sum.checked_add(value)?;
            if event == 0 && call.is_none() {
                self.sum = self.sum.checked_add(value)?;
            }
        }
        if let Some((count, entry)) = call {
            (costs.calls, costs.entry) = (costs.calls.checked_add(count)?, entry);
        }
        self.dump.is_whole = false;
        Some(())
    }
}
