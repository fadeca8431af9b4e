//! A CMake project in the working folder, and the bash that builds it.

use super::{Scratch, files, lab, source};

impl Scratch {
    /// Copies `tests/data/consumers` into the working folder, so that a build can use bare file names.
    pub fn copy_consumers(&self) {
        let paths = files::descendants(source("data/consumers")).into_iter();
        for file in paths.filter(|path| matches!(path.extension(), Some("c" | "cpp" | "cu"))) {
            files::write(self.work().join(file.file_name().unwrap()), files::read(file));
        }
    }

    pub fn cmake_project(&self, languages: &str, body: &str) {
        self.copy_consumers();
        let text = format!("cmake_minimum_required(VERSION 3.18)\nproject(consumer {languages})\n{body}\n");
        files::write(self.work().join("CMakeLists.txt"), text);
    }
}

/// Configures a fresh `build` folder with this CMake. `options` is shell text.
pub fn configure(version: &str, options: &str) -> String {
    format!("rm -rf build\n'{}' -S . -B build {options}\n", lab::cmake(version))
}

/// Configures and builds.
pub fn build(version: &str, options: &str) -> String {
    configure(version, options) + "ninja -C build\n"
}
