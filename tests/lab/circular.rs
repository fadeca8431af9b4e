//! Archives that need each other, described in `cuda-shim.toml`.

use crate::support::{Scratch, cmake, files, lab};

/// Each function is a member of its own, and calls the next: the program links only in the order a, b, a, b, last.
const ARCHIVES: &str = r#"
    member() { echo "int $3(void); int $2(void) { return $3(); }" >"$2.c"; cc -c "$2.c"; ar rcs "my vendor/lib/lib$1.a" "$2.o"; }
    member one first second; member two second third; member one third fourth; member two fourth fifth
    echo 'int fifth(void) { return 42; }' >fifth.c; cc -c fifth.c; ar rcs 'my vendor/lib/liblast.a' fifth.o"#;

/// The second entry makes a cycle between two entries too.
const CONFIG: &str = r#"
[[library]]
name = "ring"
libraries = ["one", "two", "one", "two", "last"]
root = "my vendor"

[[library]]
name = "back"
libraries = ["two", "one", "two", "last"]
root = "my vendor"
"#;

#[test]
fn a_circular_order_links_through_every_consumer() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels13", "env");
    files::folder(scratch.work().join("my vendor/lib"));
    scratch.bash(ARCHIVES).succeeds();
    files::write(scratch.work().join("cuda-shim.toml"), CONFIG);
    for (name, function) in [("ring", "first"), ("back", "second")] {
        let source = format!("int {function}(void);\nint main(void) {{ return {function}() != 42; }}\n");
        files::write(scratch.work().join(format!("{name}.c")), source);
    }
    scratch.install(&prefix).succeeds();

    for program in lab::pkg_configs() {
        let script = format!("for name in ring back; do c++ -x c $name.c $('{program}' --libs $name); ./a.out; done");
        scratch.activated(&prefix, &script).succeeds();
    }
    let body = "find_package(PkgConfig REQUIRED)
        foreach(name ring back)
          find_package(${name} REQUIRED)
          add_executable(${name}-config ${name}.c)
          target_link_libraries(${name}-config ${name}::${name})
          pkg_check_modules(pc_${name} REQUIRED IMPORTED_TARGET ${name})
          add_executable(${name}-pc ${name}.c)
          target_link_libraries(${name}-pc PkgConfig::pc_${name})
        endforeach()";
    scratch.cmake_project("C", body);
    for version in ["3.18", "4.4"] {
        let run = "for program in build/{ring,back}-{config,pc}; do $program; done";
        scratch.activated(&prefix, &(cmake::build(version, "") + run)).succeeds();
    }
}
