//! A tree as bytes. `docs/snapshots.md` has the layout.

use super::builder::TreeBuilder;
use super::leaf::Leaf;
use super::tree::{EMPTY, HIGHEST_LEVEL, Id, LOWEST_BRANCH, Tree};

impl Tree {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = Vec::with_capacity(self.bytes() as usize);
        let leaves = &self.leaves[1..];
        bytes.extend((leaves.len() as u32).to_le_bytes());
        bytes.extend(leaves.iter().flat_map(|leaf| leaf.0).flat_map(u16::to_le_bytes));
        for level in &self.branches {
            bytes.extend((level.len() as u32 - 1).to_le_bytes());
            bytes.extend(level[1..].as_flattened().iter().flat_map(|id| id.to_le_bytes()));
        }
        bytes
    }

    /// None if they are not a tree.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut builder = TreeBuilder::new();
        // The builder's number for each node of the level below.
        let mut ids: Vec<Id> = vec![EMPTY];
        for leaf in take_nodes::<32>(&mut bytes)? {
            let rows = bytemuck::cast::<[u8; 32], [u16; 16]>(*leaf).map(u16::from_le);
            ids.push(builder.add_leaf(Leaf(rows)));
        }
        for level in LOWEST_BRANCH..=HIGHEST_LEVEL {
            let below = std::mem::replace(&mut ids, vec![EMPTY]);
            for branch in take_nodes::<16>(&mut bytes)? {
                let mut quarters = bytemuck::cast::<[u8; 16], [Id; 4]>(*branch);
                for id in &mut quarters {
                    *id = *below.get(Id::from_le(*id) as usize)?;
                }
                ids.push(builder.add_branch(level, quarters));
            }
            if let ([], &[_, root]) = (bytes, &ids[..]) {
                return Some(builder.finish(level, root));
            }
        }
        None
    }
}

/// Takes a count, and that many nodes of `BYTES` each.
fn take_nodes<'a, const BYTES: usize>(bytes: &mut &'a [u8]) -> Option<&'a [[u8; BYTES]]> {
    let (count, rest) = bytes.split_first_chunk::<4>()?;
    *bytes = rest;
    let length = (u32::from_le_bytes(*count) as usize).checked_mul(BYTES)?;
    Some(bytes.split_off(..length)?.as_chunks().0)
}
