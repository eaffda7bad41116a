//! Reads words, numbers and punctuation. As for Mesa, a line break is only white space.

use crate::Error;

/// What is wrong, and at which byte of the text.
#[derive(Debug)]
pub(super) struct Fault {
    at: usize,
    reason: String,
}

pub(super) type Parsed<T> = Result<T, Fault>;

const BYTE_ORDER_MARK: char = '\u{feff}';

impl Fault {
    pub fn new(at: usize, reason: impl Into<String>) -> Self {
        Self { at, reason: reason.into() }
    }

    pub fn locate(self, text: &str) -> Error {
        let lines = Lines::of(&text[..self.at]);
        let line = lines.number(self.at);
        let column = text[lines.0[line - 1]..self.at].trim_start_matches(BYTE_ORDER_MARK).chars().count() + 1;
        Error::MalformedText { line, column, reason: self.reason }
    }
}

/// The byte at which each line of a text starts.
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self([0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect())
    }

    /// Counts from one.
    pub fn number(&self, at: usize) -> usize {
        self.0.partition_point(|&start| start <= at)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    text: &'t str,
    /// Where the last token ended.
    end: usize,
}

/// virgl ends its text with a NUL.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, BYTE_ORDER_MARK | '\0')
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, end: 0 }
    }

    fn rest(&self) -> &'t str {
        self.text[self.end..].trim_start_matches(is_blank)
    }

    /// Where the next token starts.
    pub fn at(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub fn is_done(&self) -> bool {
        self.rest().is_empty()
    }

    /// Whether a token follows on the same line.
    pub fn line_goes_on(&self) -> bool {
        !self.is_done() && !self.text[self.end..self.at()].contains(['\n', '\r'])
    }

    /// Takes the punctuation if it comes next.
    pub fn eat(&mut self, punctuation: &str) -> bool {
        let is_next = self.rest().starts_with(punctuation);
        if is_next {
            self.end = self.at() + punctuation.len();
        }
        is_next
    }

    pub fn expect(&mut self, punctuation: &str) -> Parsed<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    /// The next word, which may be empty.
    pub fn peek(&self) -> &'t str {
        self.rest().split(|c| !is_word(c)).next().unwrap_or_default()
    }

    /// Takes the next word if `meaning` knows it.
    pub fn try_word<T>(&mut self, meaning: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        self.take(self.peek(), meaning)
    }

    pub fn word<T>(&mut self, what: &str, meaning: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        self.try_word(meaning).ok_or_else(|| self.expected(what))
    }

    pub fn number(&mut self) -> Parsed<u32> {
        self.word("a number", |word| word.parse().ok())
    }

    /// A number with its sign, fraction and exponent.
    pub fn literal<T>(&mut self, what: &str, meaning: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        let literal = self.rest().split(|c| !is_word(c) && !"+-.".contains(c)).next().unwrap_or_default();
        self.take(literal, meaning).ok_or_else(|| self.found(what, literal))
    }

    /// A number between two marks, if the first comes next.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Parsed<Option<u32>> {
        self.eat(open).then(|| self.number().and_then(|number| self.expect(close).map(|()| number))).transpose()
    }

    fn take<T>(&mut self, token: &'t str, meaning: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        let value = Some(token).filter(|token| !token.is_empty()).and_then(meaning)?;
        self.end = self.at() + token.len();
        Some(value)
    }

    pub fn expected(&self, what: &str) -> Fault {
        self.found(what, self.peek())
    }

    /// For what should start a line.
    pub fn expected_next(&self, what: &str) -> Fault {
        Self { end: self.at(), ..*self }.expected(what)
    }

    fn found(&self, what: &str, token: &str) -> Fault {
        const LONGEST: usize = 40;
        match self.rest().chars().next() {
            None => Fault::new(self.end, format!("expected {what}, but the text ends")),
            Some(_) if !self.line_goes_on() => Fault::new(self.end, format!("expected {what}, but the line ends")),
            Some(c) if token.is_empty() => {
                Fault::new(self.at(), format!("expected {what}, not `{}`", c.escape_debug()))
            }
            Some(_) => Fault::new(self.at(), format!("expected {what}, not `{token:.LONGEST$}`")),
        }
    }
}
