//! How a binary was built, as far as it tells.

use std::collections::BTreeSet;
use std::path::Path;

use object::{Object, ObjectSymbol, SymbolKind};

use super::dwarf::join;
use super::{Binary, map_file};
use crate::Error;

#[derive(Debug, Default)]
pub struct Inspection {
    /// The compilation units that have debug information.
    pub units: Vec<Unit>,
    /// The source name of every linked object, also of those without debug information.
    pub objects: Vec<String>,
    /// The global symbols, defined or not, without their versions.
    pub symbols: BTreeSet<String>,
    pub stripped: bool,
    pub is_position_independent: bool,
}

#[derive(Debug, Default)]
pub struct Unit {
    pub path: String,
    /// The compiler's name and version, and from GCC its flags too.
    pub producer: String,
    pub has_lines: bool,
}

pub fn inspect(path: &Path) -> Result<Inspection, Error> {
    let bytes = map_file(path)?;
    let binary = Binary::parse(path, &bytes)?;
    let mut inspection = Inspection {
        stripped: binary.is_stripped(),
        is_position_independent: binary.elf.kind() == object::ObjectKind::Dynamic,
        ..Inspection::default()
    };
    for symbol in binary.elf.symbols().chain(binary.elf.dynamic_symbols()) {
        let name = symbol.name().unwrap_or_default();
        inspection
            .symbols
            .extend(name.split('@').next().filter(|_| symbol.is_global()).map(str::to_owned));
        if symbol.kind() == SymbolKind::File && !name.is_empty() {
            inspection.objects.push(name.to_owned());
        }
    }
    let sections = binary.debug_sections()?;
    let dwarf = sections.dwarf();
    let mut read_units = || -> gimli::Result<()> {
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let producer =
                unit.entries().next_dfs()?.and_then(|root| root.attr_value(gimli::DW_AT_producer));
            let producer = producer.map(|text| dwarf.attr_string(&unit, text)).transpose()?;
            if unit.name.is_some() {
                inspection.units.push(Unit {
                    path: join([unit.comp_dir, unit.name]),
                    producer: producer
                        .map(|text| text.to_string_lossy().into_owned())
                        .unwrap_or_default(),
                    has_lines: unit.line_program.is_some(),
                });
            }
        }
        Ok(())
    };
    read_units().map_err(|cause| binary.damaged(cause))?;
    Ok(inspection)
}
