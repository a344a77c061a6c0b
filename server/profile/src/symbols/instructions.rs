//! Where instructions start and which of them are calls. gmon.out rounds its addresses, and only
//! this tells which instruction was meant.

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind};
use object::Architecture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Call { target: u64 },
    IndirectCall,
    Padding,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Instruction {
    pub start: u64,
    pub length: u8,
    pub kind: Kind,
}

impl Instruction {
    pub(crate) fn end(&self) -> u64 {
        self.start + u64::from(self.length)
    }

    pub(crate) fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call { .. } | Kind::IndirectCall)
    }
}

pub(super) fn decode(
    architecture: Architecture,
    code: &[u8],
    start: u64,
) -> Option<Vec<Instruction>> {
    match architecture {
        Architecture::X86_64 => Some(x86(64, code, start)),
        Architecture::I386 => Some(x86(32, code, start)),
        Architecture::Aarch64 => Some(walk(code, start, aarch64)),
        Architecture::S390x => Some(walk(code, start, s390x)),
        _ => None,
    }
}

fn x86(bits: u32, code: &[u8], start: u64) -> Vec<Instruction> {
    let mut decoder = Decoder::with_ip(bits, code, start, DecoderOptions::NO_INVALID_CHECK);
    let mut decoded = iced_x86::Instruction::default();
    let mut instructions = Vec::with_capacity(code.len() / 3);
    while decoder.can_decode() {
        decoder.decode_out(&mut decoded);
        let kind = match (decoded.mnemonic(), decoded.op0_kind()) {
            (Mnemonic::Call, OpKind::NearBranch32 | OpKind::NearBranch64) => {
                Kind::Call { target: decoded.near_branch_target() }
            }
            (Mnemonic::Call, _) => Kind::IndirectCall,
            (Mnemonic::Nop | Mnemonic::Int3, _) => Kind::Padding,
            _ => Kind::Other,
        };
        instructions.push(Instruction { start: decoded.ip(), length: decoded.len() as u8, kind });
    }
    instructions
}

fn walk(
    mut code: &[u8],
    mut start: u64,
    next: impl Fn(&[u8], u64) -> Option<(u8, Kind)>,
) -> Vec<Instruction> {
    let mut instructions = Vec::new();
    while let Some((length, kind)) = next(code, start) {
        instructions.push(Instruction { start, length, kind });
        code = &code[length.into()..];
        start += u64::from(length);
    }
    instructions
}

fn aarch64(code: &[u8], start: u64) -> Option<(u8, Kind)> {
    const BL: u32 = 0b100101;
    const BLR: u32 = 0xd63f_0000;
    let word = u32::from_le_bytes(*code.first_chunk()?);
    let kind = if word >> 26 == BL {
        Kind::Call { target: start.wrapping_add_signed(i64::from((word << 6) as i32 >> 4)) }
    } else if word & !0x3e0 == BLR {
        Kind::IndirectCall
    } else {
        Kind::Other
    };
    Some((4, kind))
}

fn s390x(code: &[u8], start: u64) -> Option<(u8, Kind)> {
    const BRASL: [u8; 2] = [0xc0, 0xe5];
    const BASR: u8 = 0x0d;
    let length = [2, 4, 4, 6][usize::from(code.first()? >> 6)];
    let kind = match *code.get(..length.into())? {
        [first, second, a, b, c, d] if [first, second] == BRASL => Kind::Call {
            target: start.wrapping_add_signed(2 * i64::from(i32::from_be_bytes([a, b, c, d]))),
        },
        [BASR, _] => Kind::IndirectCall,
        _ => Kind::Other,
    };
    Some((length, kind))
}
