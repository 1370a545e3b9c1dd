//! Immutable sets of small integers that share their common parts.
//!
//! A set is a binary trie with 64 members to a leaf, and a union reuses its operands' subtries. It
//! visits only the parts in which its operands differ. So each function of a long call chain can
//! have its own set, at a logarithmic cost for each member that it adds.

const LEAF_BITS: u32 = u64::BITS.ilog2();

/// A set within some [`IndexSets`]. The default is the empty set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub struct Set(u32);

/// The store of a family of sets.
pub struct IndexSets {
    /// A leaf's bits, or the two halves of an inner node. The level tells which.
    nodes: Vec<u64>,
    height: u32,
}

impl IndexSets {
    /// A store for sets of integers below `end`.
    pub fn new(end: usize) -> Self {
        let height = end.next_power_of_two().ilog2().saturating_sub(LEAF_BITS);
        IndexSets { nodes: vec![0], height }
    }

    /// The set of one member.
    pub fn single(&mut self, member: usize) -> Set {
        let leaf = self.add(1 << (member % u64::BITS as usize));
        (0..self.height).fold(leaf, |half, level| match member >> (LEAF_BITS + level) & 1 {
            0 => self.add(pair(half, Set::default())),
            _ => self.add(pair(Set::default(), half)),
        })
    }

    /// The members of either set.
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        self.union_at(self.height, a, b)
    }

    /// The members, ascending.
    pub fn members(&self, set: Set) -> Vec<usize> {
        let mut members = Vec::new();
        let mut stack = vec![(set, self.height, 0)];
        while let Some((set, level, prefix)) = stack.pop() {
            if level == 0 {
                let mut bits = self.node(set);
                while bits != 0 {
                    members.push(prefix << LEAF_BITS | bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            } else if set != Set::default() {
                let (low, high) = self.halves(set);
                stack.extend([(high, level - 1, prefix * 2 + 1), (low, level - 1, prefix * 2)]);
            }
        }
        members
    }

    fn union_at(&mut self, level: u32, a: Set, b: Set) -> Set {
        if a == b || b == Set::default() {
            return a;
        } else if a == Set::default() {
            return b;
        }
        let node = if level == 0 {
            self.node(a) | self.node(b)
        } else {
            let ((a_low, a_high), (b_low, b_high)) = (self.halves(a), self.halves(b));
            pair(self.union_at(level - 1, a_low, b_low), self.union_at(level - 1, a_high, b_high))
        };
        // Of two equal operands the older wins, so that copies which arose apart come together.
        let reusable = [a.min(b), a.max(b)].into_iter().find(|&set| self.node(set) == node);
        reusable.unwrap_or_else(|| self.add(node))
    }

    fn node(&self, set: Set) -> u64 {
        self.nodes[set.0 as usize]
    }

    fn halves(&self, set: Set) -> (Set, Set) {
        let node = self.node(set);
        (Set(node as u32), Set((node >> u32::BITS) as u32))
    }

    fn add(&mut self, node: u64) -> Set {
        self.nodes.push(node);
        Set(self.nodes.len() as u32 - 1)
    }
}

fn pair(low: Set, high: Set) -> u64 {
    u64::from(high.0) << u32::BITS | u64::from(low.0)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn unions_agree_with_ordinary_sets() {
        let mut random = fastrand::Rng::with_seed(1);
        for end in [1, 64, 65, 1000] {
            let mut store = IndexSets::new(end);
            let mut sets: Vec<_> =
                (0..end).map(|member| (store.single(member), BTreeSet::from([member]))).collect();
            for _ in 0..3000 {
                let [a, b] = [(); 2].map(|()| &sets[random.usize(..sets.len())]);
                let (union, expected) = (store.union(a.0, b.0), &a.1 | &b.1);
                assert!(store.members(union).iter().eq(&expected));
                sets.push((union, expected));
            }
        }
    }
}
