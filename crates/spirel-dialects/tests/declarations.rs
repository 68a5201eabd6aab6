//! What must hold of every declaration.

use std::collections::HashMap;

use spirel_dialects::DIALECTS;
use spirel_ir::Registry;

static REGISTRY: Registry = Registry::new(&[DIALECTS]);

#[test]
fn every_op_has_a_kind_of_its_own() {
    let mut names = HashMap::new();
    for def in REGISTRY.dialects().flat_map(|dialect| dialect.ops()) {
        assert_eq!(names.insert(def.kind, def.name), None, "{} collides", def.name);
    }
}

#[test]
fn every_op_has_a_custom_form_that_compiles() {
    for def in DIALECTS.iter().flat_map(|dialect| dialect.ops()) {
        def.plan();
        // An old spelling is read as another op, so it has no printer.
        assert!(def.parse.is_some() || def.print.is_none(), "{}", def.name);
        assert_ne!(def.parse.is_some(), def.syntax.is_some(), "{}", def.name);
    }
}

#[test]
fn every_op_that_a_declaration_names_exists() {
    for def in DIALECTS.iter().flat_map(|dialect| dialect.ops()) {
        for name in def.parents.iter().chain(&def.implicit_terminator) {
            assert!(REGISTRY.op(name).is_some(), "{} names {name}", def.name);
        }
    }
}
