//! Compiles the sets that the features name, and gives Rust the sizes in their headers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let lib = Path::new("lib");
    println!("cargo::rerun-if-changed=lib");
    if !lib.is_dir() {
        return println!("cargo::error=`lib` must be a link to the C library: check out with Git's core.symlinks=true");
    }
    let files = entries(&lib.join("kem")).flat_map(|family| entries(&family));
    let sets: Vec<_> = files.filter(|file| has_extension(file, "c") && feature(stem(file))).collect();
    if sets.is_empty() {
        return println!("cargo::error=enable the feature of a parameter set, such as ml-kem-768");
    }

    // The library is measured and audited at -O3. CFLAGS come last, and so may choose another level but -O0.
    let mut build = cc::Build::new();
    build.include(lib.join("include")).opt_level(3).force_frame_pointer(false).define("KF_OPTIMISED", None);
    if feature("small") {
        build.define("KF_SMALL", None);
    }
    if feature("fpu") {
        build.define("KF_USE_FPU", None);
    }
    if cargo("CARGO_CFG_TARGET_OS") == "none" {
        build.flag("-ffreestanding");
    }
    let has_assembly = describe_core(&mut build);
    for set in &sets {
        write_sizes(&build, stem(set));
    }
    let wanted = |file: &PathBuf| has_extension(file, "c") || has_assembly && has_extension(file, "S");
    build.files(needed(lib, sets).into_iter().filter(wanted)).compile("kemforge");
}

/// Adds what rustc knows of the core and `cc` does not pass on. Returns whether the core may run our assembly.
fn describe_core(build: &mut cc::Build) -> bool {
    let target = cargo("TARGET");
    let architecture = target.split('-').next().unwrap_or_default();
    if let Some(letters) = architecture.strip_prefix("riscv32").filter(|letters| letters.starts_with('i')) {
        let features = cargo("CARGO_CFG_TARGET_FEATURE");
        let extensions = ["zba", "zbb", "zbkb"].into_iter().filter(|name| features.split(',').any(|on| on == *name));
        build.flag(extensions.fold(format!("-march=rv32{letters}"), |march, name| march + "_" + name));
        build.flag(if letters.contains('f') { "-mabi=ilp32f" } else { "-mabi=ilp32" });
        return true;
    }

    // `cc` names the FPU only to GCC, and Clang's assembler then has none.
    match target.as_str() {
        "thumbv7em-none-eabihf" => _ = build.flag("-mfpu=fpv4-sp-d16"),
        "thumbv8m.main-none-eabihf" => _ = build.flag("-mfpu=fpv5-sp-d16"),
        _ => {}
    }

    // Stable Rust reports no Arm feature to a build script, so these come from the flags themselves.
    let cpu = codegen_option("target-cpu").pop();
    let dsp = codegen_option("target-feature").into_iter().rfind(|name| name == "+dsp" || name == "-dsp");
    let given = |prefix| build.get_compiler().args().iter().any(|flag| flag.to_string_lossy().starts_with(prefix));
    let is_dual_issue = matches!(cpu.as_deref(), Some("cortex-m7" | "cortex-m85")) && !given("-DKF_TUNE");
    if architecture == "thumbv8m.main" {
        let implied = matches!(cpu.as_deref(), Some("cortex-m33" | "cortex-m35p" | "cortex-m55" | "cortex-m85"));
        if cpu.is_none() && dsp.is_none() {
            println!("cargo::warning=without -C target-cpu, kemforge cannot assume DSP instructions and is slower");
        } else if dsp.map_or(implied, |name| name == "+dsp") {
            build.flag("-march=armv8-m.main+dsp");
        }
    }
    if is_dual_issue {
        build.define("KF_TUNE", "KF_TUNE_M7");
    }
    architecture.starts_with("thumb")
}

/// The values of one of rustc's `-C` options, in order.
fn codegen_option(name: &str) -> Vec<String> {
    let flags = cargo("CARGO_ENCODED_RUSTFLAGS");
    let options = flags.split('\x1f').map(|flag| flag.trim_start_matches("-C").trim_start_matches("--codegen="));
    let values = options.filter_map(|option| option.trim().strip_prefix(name)?.strip_prefix('='));
    values.flat_map(|list| list.split(',')).map(String::from).collect()
}

/// The files of some sets, found by following their #include lines (docs/architecture.md, "Units and guards").
fn needed(lib: &Path, mut waiting: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    while let Some(path) = waiting.pop() {
        if !path.is_file() || !found.insert(path.clone()) {
            continue;
        }
        let text = fs::read_to_string(&path).expect("the library is readable");
        let names = text.lines().filter_map(|line| line.trim().strip_prefix("#include \"")?.split('"').next());
        waiting.extend(names.map(|name| beside(&path, name)));
        if has_extension(&path, "h") {
            waiting.push(path.with_extension("c"));
            for unit in entries(&lib.join("arch")).map(|folder| folder.join(stem(&path))) {
                waiting.extend(entries(&unit).chain([unit.with_extension("S")]));
            }
        }
    }
    found
}

/// The path that a file means by a relative name, spelt without `..` so that each file has one spelling.
fn beside(file: &Path, name: &str) -> PathBuf {
    let folder = file.ancestors().nth(1 + name.matches("../").count()).expect("includes stay in the library");
    folder.join(name.trim_start_matches("../"))
}

/// Has the C preprocessor work out a set's sizes under this build's options, as sums that are also Rust.
fn write_sizes(build: &cc::Build, set: &str) {
    let source = Path::new(&cargo("OUT_DIR")).join(set).with_extension("c");
    let mut text = format!("#include <kemforge/{set}.h>\nRUST_STARTS_HERE\n");
    for name in ["PK", "SK", "CT", "SS", "EXPANDED_SK", "PK_DER", "SEED_DER", "STACK", "SELF_TEST_STACK"] {
        let size = format!("KF_{}_{name}_BYTES", set.to_uppercase());
        text += &format!("#ifdef {size}\npub const {name}_BYTES: usize = {size};\n#endif\n");
    }
    fs::write(&source, text).expect("OUT_DIR is writable");
    let expanded = String::from_utf8_lossy(&build.clone().file(&source).expand()).into_owned();
    let lines: String = expanded.lines().filter(|line| !line.starts_with('#')).collect();
    let (header, constants) = lines.split_once("RUST_STARTS_HERE").expect("the preprocessor keeps the marker");
    let mut rust = constants.to_owned();
    for name in ["prepared_pk", "prepared_sk", "exchange"] {
        if let Some((members, _)) = header.split_once(&format!("];}} kf_{set}_{name};")) {
            let words = members.rsplit('[').next().unwrap_or_default();
            rust += &format!("pub const {}_WORDS: usize = {words};", name.to_uppercase());
        }
    }
    fs::write(source.with_extension("rs"), rust).expect("OUT_DIR is writable");
}

fn cargo(variable: &str) -> String {
    env::var(variable).unwrap_or_default()
}

fn feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", name.to_uppercase())).is_some()
}

/// What a folder holds. Anything else holds nothing.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}
