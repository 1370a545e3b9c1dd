//! Edits the target features of a function.

use lanefold_llvm::Function;

/// Turns off LLVM's own promotion of private arrays.
pub const NO_PROMOTION: &str = "-promote-alloca";

/// Puts a feature last, where it overrides any earlier setting.
pub fn add_feature(function: Function, feature: &str) {
    let old = function.attributes().text("target-features").unwrap_or_default();
    let others = old.split(',').filter(|&other| !other.is_empty() && other != feature);
    let new: Vec<_> = others.chain([feature]).collect();
    function.attributes().set_text("target-features", &new.join(","));
}
