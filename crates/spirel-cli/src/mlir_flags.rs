//! The habits of MLIR's tools: long flags with one dash, and a flag for each pass.

use std::ffi::OsString;

use clap::Args;
use spirel_compiler::PASSES;
use spirel_ir::pass::Pipeline;

use crate::failure::Failure;
use crate::opt::Opt;
use crate::translate::Translate;

/// Doubles the single dashes in the `arguments` of `tool`, and moves the flags that are passes to a
/// pipeline, in order.
pub fn normalize(
    definition: &mut clap::Command,
    tool: &str,
    arguments: &mut Vec<OsString>,
) -> Result<Pipeline, Failure> {
    let add_flags = if tool == "opt" { Opt::augment_args } else { Translate::augment_args };
    let flags = add_flags(clap::Command::default());
    let own: Vec<_> = flags.get_arguments().collect();
    let mut pipeline = Pipeline::default();
    let mut kept = Vec::new();
    let mut wants_help = false;
    let mut words = std::mem::take(arguments).into_iter();
    while let Some(word) = words.next() {
        let flag = word
            .to_str()
            .and_then(|word| word.strip_prefix('-'))
            .map(|flag| flag.trim_start_matches('-'));
        let (name, value) =
            flag.map_or(("", ""), |flag| flag.split_once('=').unwrap_or((flag, "")));
        let declared = own.iter().find(|arg| {
            arg.get_long() == Some(name)
                || arg.get_all_aliases().is_some_and(|all| all.contains(&name))
        });
        wants_help |= matches!(name, "h" | "help");
        match (declared, flag) {
            _ if word == "--" => kept.extend([word].into_iter().chain(&mut words)),
            (Some(arg), _)
                if !arg.get_action().takes_values() && matches!(value, "0" | "false") => {}
            (Some(arg), _) if !arg.get_action().takes_values() => {
                kept.push(format!("--{name}").into())
            }
            (Some(_), Some(flag)) => kept.push(format!("--{flag}").into()),
            _ if name == "version" => kept = vec![tool.into(), "--version".into()],
            _ if name == "help" => kept.push("--help".into()),
            _ if name.len() <= 1 || tool != "opt" => kept.push(word),
            _ => pipeline.add(PASSES, name, value).map_err(
                |problem| match spirel_ir::nearest_name(
                    name,
                    own.iter().filter_map(|arg| arg.get_long()),
                ) {
                    Some(nearest) => Failure::usage(format!(
                        "there is no flag `--{name}`; did you mean `--{nearest}`?"
                    )),
                    None => Failure::usage(problem),
                },
            )?,
        }
    }
    *arguments = kept;
    if wants_help && tool == "opt" {
        *definition =
            std::mem::take(definition).mut_subcommand(tool, |opt| opt.after_help(pass_help()));
    }
    Ok(pipeline)
}

pub fn pass_help() -> String {
    let mut passes: Vec<_> = PASSES.passes().collect();
    passes.sort_by_key(|pass| pass.name);
    let mut help =
        String::from("Passes, which take their options as --pass='name=value name=value':\n");
    for pass in passes {
        help += &format!("  --{}\n      {}\n", pass.name, pass.summary);
        for option in pass.options {
            help += &format!("        {}={}: {}\n", option.name, option.default, option.doc);
        }
    }
    help + "\nExample:\n  spirel opt kernel.mlir --fold-memref-alias-ops --canonicalize --cse\n"
}
