//! A program that has not installed the allocator.

use humroll_script::{SHIPPED, Script};

#[test]
fn only_the_shipped_kernels_can_be_used_and_the_refusal_says_why() {
    assert!(SHIPPED.iter().all(|source| Script::compile(source).is_ok()));
    let error =
        Script::compile("fn kernel() { #{ id: \"a.b@1\", grants: [] } } fn run(params) {}").unwrap_err();
    assert!(error.cause.contains("MeteredAllocator"), "{error:?}");
}
