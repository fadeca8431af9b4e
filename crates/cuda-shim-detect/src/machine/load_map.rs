//! The one walk over `NEEDED` entries. As the loader does, it goes breadth first and asks for each name once.
//!
//! Its callers differ only in which file they take for a name.

use std::collections::HashSet;
use std::rc::Rc;

use camino::Utf8PathBuf;

use super::loader::Loaded;
use crate::formats::elf::Dynamic;

/// No real program needs more libraries.
const MAX_NEEDS: usize = 2000;

/// The files of one process, in the order of loading.
#[derive(Default)]
pub struct LoadMap {
    /// The files.
    pub files: Vec<LoadedFile>,
    /// Each name that was asked for.
    pub needs: Vec<Needed>,
    /// How many of the files have had their needs followed.
    followed: usize,
}

/// A program or a library.
#[derive(Clone)]
pub struct LoadedFile {
    /// The path that it is loaded by.
    pub path: Utf8PathBuf,
    /// `None` if the file is damaged.
    pub dynamic: Option<Rc<Dynamic>>,
    /// Whether the RPATHs of the files that led to it serve it too. They do not if it was loaded by its path before.
    pub inherits_rpath: bool,
    parent: Option<usize>,
}

/// One name that the loader is asked for. Its numbers are indices into [`LoadMap::files`].
pub struct Needed {
    /// A SONAME, or a path.
    pub name: String,
    /// The first file that asks for it.
    pub needer: usize,
    /// The file that is taken for it.
    pub file: Option<usize>,
}

impl LoadedFile {
    /// A file whose dynamic section is known.
    pub fn new(path: Utf8PathBuf, dynamic: impl Into<Rc<Dynamic>>) -> Self {
        Self { path, dynamic: Some(dynamic.into()), inherits_rpath: true, parent: None }
    }

    /// Reads the file at `path`.
    pub fn read(path: Utf8PathBuf) -> Self {
        Self { dynamic: Dynamic::read(&path).ok().map(Rc::new), path, inherits_rpath: true, parent: None }
    }

    fn has_soname(&self, name: &str) -> bool {
        self.dynamic.as_ref().is_some_and(|dynamic| dynamic.soname.as_deref() == Some(name))
    }

    fn needed(&self) -> &[String] {
        self.dynamic.as_ref().map_or(&[], |dynamic| &dynamic.needed)
    }
}

impl LoadMap {
    /// A process that has only this file so far.
    pub fn starting_at(file: LoadedFile) -> Self {
        Self { files: vec![file], ..Self::default() }
    }

    /// Adds a file that `parent` led to, or that is opened by its path. It returns the file's index.
    pub fn add(&mut self, file: LoadedFile, parent: Option<usize>) -> usize {
        self.files.iter().position(|known| known.path == file.path).unwrap_or_else(|| {
            self.files.push(LoadedFile { parent: parent.filter(|_| file.inherits_rpath), ..file });
            self.files.len() - 1
        })
    }

    /// Follows the needs of every file that is new. `find` gets a name and its [needers](Self::needers).
    pub fn follow(&mut self, mut find: impl FnMut(&str, &[Loaded]) -> Option<LoadedFile>) {
        while self.followed < self.files.len() && self.needs.len() < MAX_NEEDS {
            let needer = self.followed;
            self.followed += 1;
            for name in self.files[needer].clone().needed() {
                if self.needs.iter().all(|known| known.name != *name) && self.file_named(name).is_none() {
                    let file = find(name, &self.needers(needer)).map(|file| self.add(file, Some(needer)));
                    self.needs.push(Needed { name: name.clone(), needer, file });
                }
            }
        }
    }

    /// The indices of a file, and of each that led to it.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.files[*index].parent)
    }

    /// A file and each that led to it, as [`Loader::resolve`](super::Loader::resolve) takes them.
    pub fn needers(&self, index: usize) -> Vec<Loaded<'_>> {
        let files = self.lineage(index).map(|index| &self.files[index]);
        files.filter_map(|file| Some((file.path.as_path(), file.dynamic.as_deref()?))).collect()
    }

    /// Every file, each after those that it needs.
    pub fn dependencies_first(&self) -> Vec<&LoadedFile> {
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        (0..self.files.len()).for_each(|index| self.add_after_needs(index, &mut order, &mut seen));
        order
    }

    fn add_after_needs<'m>(&'m self, index: usize, order: &mut Vec<&'m LoadedFile>, seen: &mut HashSet<usize>) {
        if seen.insert(index) {
            for needed in self.files[index].needed().iter().filter_map(|name| self.file_named(name)) {
                self.add_after_needs(needed, order, seen);
            }
            order.push(&self.files[index]);
        }
    }

    fn file_named(&self, name: &str) -> Option<usize> {
        let asked = self.needs.iter().find(|known| known.name == name).and_then(|known| known.file);
        asked.or_else(|| self.files.iter().position(|file| file.has_soname(name)))
    }
}
