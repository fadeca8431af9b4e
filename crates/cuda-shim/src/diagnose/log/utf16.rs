//! Reads UTF-16 as UTF-8. Windows PowerShell's `>` writes UTF-16.

use std::io::{self, BufRead, BufReader, Cursor, Read};

/// How many bytes are decoded at a time.
const BLOCK: u64 = 32 << 10;

/// The text of `input` in UTF-8, if it starts with UTF-16's byte-order mark, and else its bytes as they are.
pub fn decoded<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn BufRead + 'a>> {
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    let unit = match start[..] {
        [0xff, 0xfe] => u16::from_le_bytes,
        [0xfe, 0xff] => u16::from_be_bytes,
        _ => return Ok(Box::new(BufReader::new(Cursor::new(start).chain(input)))),
    };
    Ok(Box::new(BufReader::new(Utf16 { input, unit, pending: Cursor::default() })))
}

struct Utf16<R> {
    input: R,
    unit: fn([u8; 2]) -> u16,
    pending: Cursor<String>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.input.by_ref().take(BLOCK).read_to_end(&mut bytes)?;
            // A surrogate pair that a block's end divides is replaced. No message that matters has one.
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(self.unit).collect();
            self.pending = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.pending.read(buffer)
    }
}
