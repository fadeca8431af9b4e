//! Prints a long path once. Later lines name it by its row of the overview, as in `<prefix>/bin`.

use camino::Utf8Path;

/// A path of up to this many characters, such as `/usr/local/cuda`, reads better than a name.
const SHORT: usize = 15;

/// The paths that have been printed, each with its name.
#[derive(Default)]
pub struct ShortPaths(Vec<(String, String)>);

impl ShortPaths {
    /// From now on `path` is `<name>`.
    pub fn add(&mut self, name: &str, path: &Utf8Path) {
        if path.as_str().len() > SHORT && self.0.iter().all(|(known, _)| known != path.as_str()) {
            self.0.push((path.to_string(), format!("<{name}>")));
            self.0.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        }
    }

    /// `text` with each known path replaced by its name. It is not for a command to paste.
    pub fn shorten(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (path, name)| replace_whole(&text, path, name))
    }
}

/// Leaves `/srv/env2` and `/mnt/srv/env` alone where `path` is `/srv/env`.
fn replace_whole(text: &str, path: &str, name: &str) -> String {
    let (mut shortened, mut end) = (String::new(), 0);
    for (start, _) in text.match_indices(path) {
        let starts_path = text[..start].chars().next_back().is_none_or(|before| " (=:'\"".contains(before));
        let ends_name = text[start + path.len()..].chars().next().is_none_or(|after| "/\\ ,;:)'\"".contains(after));
        if starts_path && ends_name {
            shortened += &text[end..start];
            shortened += name;
            end = start + path.len();
        }
    }
    shortened + &text[end..]
}

#[cfg(test)]
mod tests {
    use super::ShortPaths;

    #[test]
    fn only_a_whole_long_path_is_replaced_and_the_longest_first() {
        let mut paths = ShortPaths::default();
        paths.add("prefix", "/home/someone/env".into());
        paths.add("packages", "/home/someone/env/lib/site-packages".into());
        paths.add("CUDA", "/usr".into());
        let kept = "/home/someone/env2, /mnt/home/someone/env, /home/someone/env.old and /usr/lib";
        assert_eq!(paths.shorten(kept), kept);
        assert_eq!(
            paths.shorten("/home/someone/env/lib/site-packages/a needs (/home/someone/env/b), in /home/someone/env"),
            "<packages>/a needs (<prefix>/b), in <prefix>"
        );
    }
}
