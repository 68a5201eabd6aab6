//! Through a link named after one of MLIR's tools, the binary acts as that tool.
#![cfg(unix)]

use std::process::Command;

const PROGRAM: &str = "func.func @main() -> i32 {
  %half = arith.constant 21 : i32
  %whole = arith.addi %half, %half : i32
  return %whole : i32
}";

fn output_as(tool: &str, flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join(tool);
    let input = folder.path().join("input.mlir");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_spirel"), &link).unwrap();
    std::fs::write(&input, PROGRAM).unwrap();
    let output = Command::new(link).arg(input).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn it_acts_as_the_runner() {
    assert_eq!(output_as("mlir-runner", &["-e", "main", "-entry-point-result=i32"]), "42\n");
}

#[test]
fn it_acts_as_opt_and_says_where_its_passes_end() {
    assert!(output_as("mlir-opt-22", &["-sccp"]).contains("arith.constant 42"));
    let refused = Command::new(env!("CARGO_BIN_EXE_spirel"))
        .args(["opt", "--convert-func-to-llvm"])
        .output()
        .unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("give the result to `spirel run`"));
}
