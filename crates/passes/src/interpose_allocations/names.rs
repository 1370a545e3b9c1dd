//! Which function of the run time replaces each allocation function.

use lanefold_llvm::{Global, Type};

use super::adapter::Adaptation;

const PREFIX: &str = "__hipstdpar_";

/// Each replacement, less its prefix, with the functions whose arguments it takes as they are.
const REPLACEMENTS: &[(&str, &[&str])] = &[
    ("malloc", &["malloc", "__builtin_malloc", "__libc_malloc"]),
    ("calloc", &["calloc", "__builtin_calloc", "__libc_calloc"]),
    ("realloc", &["realloc", "__builtin_realloc", "__libc_realloc"]),
    ("free", &["free", "__builtin_free", "__libc_free"]),
    ("aligned_alloc", &["aligned_alloc", "memalign", "__libc_memalign"]),
    ("posix_aligned_alloc", &["posix_memalign"]),
    ("realloc_array", &["reallocarray"]),
    ("mmap", &["mmap", "mmap64"]),
    ("munmap", &["munmap"]),
    ("operator_new", &["_Znwm", "_Znam", "__builtin_operator_new"]),
    ("operator_new_nothrow", &["_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"]),
    ("operator_new_aligned", &["_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"]),
    (
        "operator_new_aligned_nothrow",
        &["_ZnwmSt11align_val_tRKSt9nothrow_t", "_ZnamSt11align_val_tRKSt9nothrow_t"],
    ),
    ("operator_delete", &["_ZdlPv", "_ZdaPv", "__builtin_operator_delete"]),
    ("operator_delete_sized", &["_ZdlPvm", "_ZdaPvm"]),
    ("operator_delete_aligned", &["_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t"]),
    ("operator_delete_aligned_sized", &["_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t"]),
];

/// The functions that have no replacement of their own, with the one that serves them.
const ADAPTED: &[(&str, Adaptation, &[&str])] = &[
    ("aligned_alloc", Adaptation::PageAligned, &["valloc", "__libc_valloc"]),
    ("aligned_alloc", Adaptation::WholePages, &["pvalloc", "__libc_pvalloc"]),
    ("free", Adaptation::First(1), &["free_sized", "free_aligned_sized"]),
    ("operator_delete", Adaptation::First(1), &["_ZdlPvRKSt9nothrow_t", "_ZdaPvRKSt9nothrow_t"]),
    (
        "operator_delete_aligned",
        Adaptation::First(2),
        &["_ZdlPvSt11align_val_tRKSt9nothrow_t", "_ZdaPvSt11align_val_tRKSt9nothrow_t"],
    ),
];

/// The replacements whose memory `free` releases.
const C_ALLOCATORS: [&str; 6] =
    ["malloc", "calloc", "realloc", "realloc_array", "aligned_alloc", "posix_aligned_alloc"];

/// The operators whose mangled names go on with `size_t`: `m`, or `j` where it has 32 bits.
const SIZED_OPERATORS: [&str; 4] = ["_Znw", "_Zna", "_ZdlPv", "_ZdaPv"];

/// An allocation function, or one that releases memory.
pub struct Allocator {
    /// Its usual replacement, less the prefix.
    pub family: &'static str,
    /// What that one takes, unless it is the same.
    arguments: Option<Adaptation>,
    is_array: bool,
}

/// A function that a run time may have.
pub struct Replacement {
    pub name: String,
    /// What it takes, unless that is the same as for the function that it replaces.
    pub arguments: Option<Adaptation>,
}

impl Allocator {
    pub fn of(function: Global) -> Option<Allocator> {
        let (name, ty) = (function.name(), function.value_type());
        let allocator = Allocator::named(&name)?;
        // With 32-bit pointers, only `mmap64` has a 64-bit offset.
        let has_wide_offset = |ty: Type| ty.params().get(1) != ty.params().last();
        let fits = allocator.arguments.is_none_or(|arguments| arguments.suit(ty));
        (fits && !(name == "mmap64" && has_wide_offset(ty))).then_some(allocator)
    }

    pub fn named(name: &str) -> Option<Allocator> {
        let widened = SIZED_OPERATORS.iter().find_map(|operator| {
            Some(format!("{operator}m{}", name.strip_prefix(operator)?.strip_prefix('j')?))
        });
        let name = widened.as_deref().unwrap_or(name);
        let (family, arguments, _) = table().find(|(.., originals)| originals.contains(&name))?;
        let is_array = name.starts_with("_Zna") || name.starts_with("_Zda");
        Some(Allocator { family, arguments, is_array })
    }

    /// The name of the usual replacement.
    pub fn usual(&self) -> String {
        format!("{PREFIX}{}", self.family)
    }

    /// The replacements that serve, best first. A run time may tell the array forms and the `nothrow`
    /// deletes from the plain operators, as memory checkers and a program's own operators do.
    pub fn replacements(&self) -> Vec<Replacement> {
        let is_nothrow_delete = self.arguments.is_some() && self.family.starts_with("operator");
        let exact = is_nothrow_delete.then_some(("_nothrow", None));
        let forms = if self.is_array { &["_array", ""][..] } else { &[""] };
        let overloads = exact.into_iter().chain([("", self.arguments)]);
        let replacements = overloads.flat_map(|(overload, arguments)| {
            let name = move |form| format!("{}{overload}{form}", self.usual());
            forms.iter().map(move |form| Replacement { name: name(form), arguments })
        });
        replacements.collect()
    }

    /// Whether this function is handed the memory that another allocates.
    pub fn releases(&self, other: &Allocator) -> bool {
        match self.family {
            "free" | "realloc" | "realloc_array" => C_ALLOCATORS.contains(&other.family),
            own => own.starts_with("operator_delete") && other.family.starts_with("operator_new"),
        }
    }
}

/// The names of all replacements, some of them more than once.
pub fn replacement_names() -> impl Iterator<Item = String> {
    let allocators = table().flat_map(|(.., names)| names).filter_map(|it| Allocator::named(it));
    allocators.flat_map(|allocator| allocator.replacements()).map(|replacement| replacement.name)
}

fn table() -> impl Iterator<Item = (&'static str, Option<Adaptation>, &'static [&'static str])> {
    let exact = REPLACEMENTS.iter().map(|&(family, originals)| (family, None, originals));
    exact.chain(ADAPTED.iter().map(|&(family, it, originals)| (family, Some(it), originals)))
}
