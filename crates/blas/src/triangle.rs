//! The halves of a square matrix.

/// The part of a square matrix that is used, with the diagonal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Triangle {
    /// The rows from the diagonal on.
    Lower,
    /// Those up to it.
    Upper,
}

impl Triangle {
    /// Where its elements lie in the transposed matrix.
    pub fn transposed(self) -> Triangle {
        if self == Triangle::Lower { Triangle::Upper } else { Triangle::Lower }
    }

    pub(crate) fn holds(self, row: usize, column: usize) -> bool {
        if self == Triangle::Lower { row >= column } else { row <= column }
    }
}
