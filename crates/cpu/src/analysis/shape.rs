//! How a value varies over a tile of work-items.

/// The work-items that run together form a tile of rows, and neighbours in a row fill neighbouring
/// lanes. A shape holds among the lanes that are active where the value is defined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// Each lane's value follows from the first lane of its row.
    Linear(Linear),
    /// Nothing is known.
    Varying,
}

/// `value[row][column] = base[row] + column * stride`, in wrapping arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Linear {
    /// For a pointer, in bytes. Only integers and pointers have a stride other than 0.
    pub stride: i64,
    /// Whether the rows may have different bases.
    pub per_row: bool,
    /// Whether the formula is only likely, and holds when a run-time test says so.
    pub guarded: bool,
}

impl Shape {
    /// The same in every lane.
    pub const UNIFORM: Shape = Shape::Linear(Linear { stride: 0, per_row: false, guarded: false });

    pub fn is_uniform(self) -> bool {
        self == Shape::UNIFORM
    }

    pub fn linear(self) -> Option<Linear> {
        if let Shape::Linear(linear) = self { Some(linear) } else { None }
    }

    /// The formula, if it needs no test.
    pub fn exact(self) -> Option<Linear> {
        self.linear().filter(|linear| !linear.guarded)
    }

    /// The shape of a value that is, as a whole, either of two.
    pub fn join(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Linear(a), Shape::Linear(b)) if a.stride == b.stride => {
                Shape::Linear(a.depending_on(b))
            }
            _ => Shape::Varying,
        }
    }
}

impl Linear {
    /// This formula, for a value that is also computed from `other`.
    pub fn depending_on(self, other: Linear) -> Linear {
        let (per_row, guarded) = (self.per_row || other.per_row, self.guarded || other.guarded);
        Linear { per_row, guarded, ..self }
    }

    pub fn with_stride(self, stride: i64) -> Linear {
        Linear { stride, ..self }
    }
}
