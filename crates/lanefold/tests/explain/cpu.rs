//! Explanations for the CPU. A width is given where the cost model's choice depends on the host.

use serde_json::{Value, json};

use crate::{LANEFOLD, column, kernels, list, output_of, text};

#[test]
fn text_shows_regions_fallbacks_and_refusals() {
    assert_eq!(text("regions.cl --width 8"), include_str!("regions.txt"));
}

#[test]
fn fallbacks_stand_at_their_lines_with_and_without_debug_information() {
    for options in ["", "-g"] {
        let kernel = &kernels(&format!("regions.cl --kernel shuffles --width 8 {options}"))[0];
        let fallbacks = list(&kernel["regions"]).iter().flat_map(|it| list(&it["fallbacks"]));
        let found: Value =
            fallbacks.map(|it| json!([it["location"]["line"], it["kind"]])).collect();
        assert_eq!(
            found,
            json!([[6, "gather"], [9, "scatter"], [10, "lane_by_lane"], [11, "call"]])
        );
    }
}

#[test]
fn source_lines_do_not_reach_the_code() {
    let ir = output_of(
        LANEFOLD,
        "build ../../../../examples/histogram.cl --target cpu -g --emit llvm-ir -o -",
    );
    assert!(ir.contains("@histogram.group") && !ir.contains("!dbg") && !ir.contains("!DI"), "{ir}");
}

#[test]
fn a_refused_kernel_has_an_error_and_hides_no_other() {
    let all = Value::from(kernels("regions.cl"));
    let is_refused: Vec<_> = list(&column(&all, "error")).iter().map(Value::is_string).collect();
    assert_eq!(is_refused, [false, true, false, false, false]);
    assert_eq!(all[1]["regions"], json!([]));
}

#[test]
fn the_width_is_that_of_a_launch() {
    let launch = "run regions.cl --kernel doubles --global 64,4 --local 16,4 --json -- zeros:256";
    let launch: Value = serde_json::from_str(&output_of(LANEFOLD, launch)).unwrap();
    let kernel = &kernels("regions.cl --kernel doubles --local 16,4")[0];
    assert_eq!(kernel["local_size"], json!([16, 4, 1]));
    assert_eq!(column(&kernel["regions"], "width"), json!([launch["width"]]));
}

#[test]
fn a_tile_spans_rows_that_are_shorter_than_the_width() {
    let request = "regions.cl --kernel doubles --local 4,4 --width 8";
    assert_eq!(column(&kernels(request)[0]["regions"], "tile"), json!([[4, 2, 1]]));
    assert!(text(request).contains("width 8, in tiles of 4x2"));
}

#[test]
fn the_request_can_be_why_a_region_is_scalar() {
    assert!(text("regions.cl --kernel doubles --width 1").contains("a width of 1 was asked for"));
    assert!(text("regions.cl --kernel locks --local 1").contains("the group has one work-item"));
}
