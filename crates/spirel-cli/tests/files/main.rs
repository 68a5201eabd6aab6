//! Runs the `RUN:` lines of the files under `tests/` at the top of the workspace, and the scripts
//! that [`folders`] has for whole folders.
//!
//! A line is a pipeline of commands. `%s` is the file, `%S` its folder and `%t` a scratch prefix;
//! `not` expects exit status 1, `2>&1` pipes standard error too, and `FileCheck`, `SameAs` and
//! `Values` are built in. A test is ignored where a program that it runs, or the `vulkan` or `opencl`
//! of a `REQUIRES:` line, is missing; in CI, it fails there.

mod filecheck;
mod folders;
mod same_as;
mod values;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};

const SPIREL: &str = env!("CARGO_BIN_EXE_spirel");
const ALWAYS_THERE: [&str; 4] = ["spirel", "FileCheck", "SameAs", "Values"];

/// What `spirel devices` prints.
static DEVICES: LazyLock<String> = LazyLock::new(|| {
    let devices = Command::new(SPIREL).arg("devices").output();
    devices.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default()
});

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut trials = Vec::new();
    for path in files_in(&root.join("tests")) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        if directives(&text, "RUN:").next().is_some() {
            trials.push(trial(name_of(&root, &path), path, text));
        }
    }
    for script in folders::SCRIPTS {
        let files = files_in(&root.join(script.folder)).into_iter();
        for path in files.filter(|path| path.extension().is_some_and(|ending| ending == "mlir")) {
            let text = fs::read_to_string(&path).expect("a test file is text");
            let mut unsupported =
                directives(&text, "UNSUPPORTED:").flat_map(|line| line.split(", "));
            if !unsupported.any(|name| name == script.name) {
                let name = format!("{} [{}]", name_of(&root, &path), script.name);
                trials.push(trial(name, path, script.lines.to_owned()));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn name_of(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

fn trial(mut name: String, path: PathBuf, script: String) -> Trial {
    let missing = missing_requirement(&script).filter(|_| env::var_os("CI").is_none());
    name.extend(missing.iter().map(|missing| format!(" (needs {missing})")));
    Trial::test(name, move || run_file(&path, &script)).with_ignored_flag(missing.is_some())
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
        .collect()
}

fn directives<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        Some(line.trim_start_matches(['/', ';', ' ']).strip_prefix(key)?.trim())
    })
}

fn missing_requirement(text: &str) -> Option<String> {
    let is_installed = |program: &str| {
        let folders = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&folders)
            .any(|folder| folder.join(program.to_owned() + env::consts::EXE_SUFFIX).is_file())
    };
    let commands = directives(text, "RUN:").flat_map(|line| line.split(" | "));
    let mut programs =
        commands.filter_map(|command| command.split(' ').find(|word| *word != "not"));
    let missing =
        programs.find(|program| !ALWAYS_THERE.contains(program) && !is_installed(program));
    let lacking = |requirement| match requirement {
        "vulkan" if !DEVICES.starts_with('0') => Some("a Vulkan device"),
        "opencl" if !DEVICES.contains("opencl:0") => Some("an OpenCL device"),
        _ => None,
    };
    missing.or_else(|| directives(text, "REQUIRES:").find_map(lacking)).map(str::to_owned)
}

fn run_file(path: &Path, text: &str) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let places =
        [("%s", path), ("%S", path.parent().unwrap_or(path)), ("%t", &scratch.path().join("t"))];
    let expand = |word: &String| {
        places
            .iter()
            .fold(word.clone(), |word, (key, path)| word.replace(key, &path.to_string_lossy()))
    };
    for line in directives(text, "RUN:") {
        let words: Vec<_> =
            shlex::split(line).ok_or("a quote is not closed")?.iter().map(expand).collect();
        let piped = words
            .split(|word| word == "|")
            .try_fold(Vec::new(), |input, command| run_command(command, input));
        piped.map_err(|problem| format!("RUN: {line}\n{problem}"))?;
    }
    Ok(())
}

fn run_command(words: &[String], input: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut words: Vec<_> = words.iter().map(String::as_str).collect();
    let with_errors = words.pop_if(|last| *last == "2>&1").is_some();
    let (status, program, arguments) = match &words[..] {
        ["FileCheck", flags @ ..] => {
            return filecheck::check(flags, &String::from_utf8_lossy(&input)).map(|()| Vec::new());
        }
        ["SameAs", file] => {
            return same_as::check(file, &String::from_utf8_lossy(&input)).map(|()| Vec::new());
        }
        ["Values", file, folder] => return values::check(file, folder).map(|()| Vec::new()),
        ["not", program, arguments @ ..] => (1, *program, arguments),
        [program, arguments @ ..] => (0, *program, arguments),
        [] => return Err("a command is empty".to_owned()),
    };
    let mut command = Command::new(if program == "spirel" { SPIREL } else { program });
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot start {program}: {error}"))?;
    let stdin = child.stdin.take();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let output = child.wait_with_output().map_err(|error| error.to_string())?;
    if output.status.code() != Some(status) {
        return Err(format!(
            "{program} ended with {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        ));
    }
    Ok(if with_errors { [output.stdout, output.stderr].concat() } else { output.stdout })
}
