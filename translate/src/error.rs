//! Why a shader could not be translated.

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("malformed shader at word {word}: {reason}")]
    Malformed { word: usize, reason: String },
    /// A fault of a text, or something in it that is not supported. Both numbers count from one.
    #[error("line {line}, column {column}: {reason}")]
    MalformedText { line: usize, column: usize, reason: String },
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("the shader is too large: {0}")]
    TooLarge(String),
    #[error("code generation failed: {0}")]
    Backend(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
