//! What the leader tells every rank to do.

use std::ops::Range;

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::engine::Domain;
use crate::grid::{Edges, Size, Soup};
use crate::rule::Rule;

pub const LEADER: i32 = 0;

/// A command's number, four arguments and a rule.
type Message = [u64; 13];

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Create(Domain, Rule),
    SetRule(Rule),
    Prepare(u64),
    Step(u64),
    Fill(Soup),
    Population,
    Digest,
    Read(Range<u32>, Range<usize>),
    Write(Range<u32>),
    Quit,
}

impl Command {
    pub fn announce(&self) {
        SimpleCommunicator::world().process_at_rank(LEADER).broadcast_into(&mut self.encode()[..]);
    }

    pub fn listen() -> Self {
        let mut message: Message = [0; _];
        SimpleCommunicator::world().process_at_rank(LEADER).broadcast_into(&mut message[..]);
        Self::decode(message)
    }

    fn encode(&self) -> Message {
        let (start, rule): (&[u64], Option<&Rule>) = match self {
            Self::Create(Domain { size, edges, .. }, rule) => (
                &[1, size.width().into(), size.height().into(), (*edges == Edges::Dead).into()],
                Some(rule),
            ),
            Self::SetRule(rule) => (&[2], Some(rule)),
            Self::Prepare(generations) => (&[3, *generations], None),
            Self::Step(generations) => (&[4, *generations], None),
            Self::Fill(soup) => (&[5, soup.seed(), soup.density().to_bits()], None),
            Self::Population => (&[6], None),
            Self::Digest => (&[7], None),
            Self::Read(rows, words) => (
                &[8, rows.start.into(), rows.end.into(), words.start as u64, words.end as u64],
                None,
            ),
            Self::Write(rows) => (&[9, rows.start.into(), rows.end.into()], None),
            Self::Quit => (&[0], None),
        };
        let mut message: Message = [0; _];
        message[..start.len()].copy_from_slice(start);
        message[5..].copy_from_slice(&rule.map(Rule::words).unwrap_or_default());
        message
    }

    fn decode([number, a, b, c, d, table @ ..]: Message) -> Self {
        let rule = Rule::from_fn(|index| table[usize::from(index / 64)] >> (index % 64) & 1 == 1);
        let edges = if c == 1 { Edges::Dead } else { Edges::Torus };
        match number {
            1 => Self::Create(
                Domain { size: Size::clamped(a as u32, b as u32), edges, first_row: 0 },
                rule,
            ),
            2 => Self::SetRule(rule),
            3 => Self::Prepare(a),
            4 => Self::Step(a),
            5 => Self::Fill(Soup::new(a, f64::from_bits(b)).unwrap_or(Soup::EMPTY)),
            6 => Self::Population,
            7 => Self::Digest,
            8 => Self::Read(a as u32..b as u32, c as usize..d as usize),
            9 => Self::Write(a as u32..b as u32),
            _ => Self::Quit,
        }
    }
}
