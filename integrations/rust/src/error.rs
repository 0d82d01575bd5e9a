use core::ffi::c_int;
use core::fmt;

/// Why an operation gave no result.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice is not as long as the key or ciphertext that it should hold.
    Length,
    /// The random generator failed.
    Rng,
    /// The public key fails its scheme's check.
    PublicKey,
    /// The secret key fails its scheme's check, or it or its seed is blank.
    SecretKey,
    /// The ciphertext holds a point of small order, which only `X25519MlKem768` refuses.
    Ciphertext,
    /// This build does not give the known answer. Do not use it.
    SelfTest,
    /// Under `KF_USER_WORKSPACE`, your function lent no memory.
    Workspace,
    /// A key file cannot be read or written.
    KeyFile(KeyFileError),
}

/// What is wrong with a key file.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum KeyFileError {
    /// No line begins a PEM block.
    NotPem,
    /// It does not begin as DER does: it may be PEM, or a raw key.
    NotDer,
    /// It ends too soon.
    Truncated,
    /// It has a wrong character, tag or length, or bytes after its end.
    Malformed,
    /// The key is under a password.
    Encrypted,
    /// It is a certificate, or a request for one.
    Certificate,
    /// It is a public key in place of a secret one, or the reverse.
    WrongKind,
    /// It is a key, but not of ML-KEM.
    WrongAlgorithm,
    /// It is a key of another ML-KEM set.
    WrongSet,
    /// The buffer for the output is too short.
    NoRoom,
    /// The text is UTF-16 or UTF-32.
    NotUtf8,
}

/// Translates a result of the library. A sound build gives these calls no code but those and the self-test's.
pub(crate) fn check(status: c_int) -> Result<(), Error> {
    match status {
        0 => Ok(()),
        -1 => Err(Error::Rng),
        -2 => Err(Error::PublicKey),
        -3 => Err(Error::SecretKey),
        -4 => Err(Error::Ciphertext),
        -11 => Err(Error::Workspace),
        -32 => Err(Error::KeyFile(KeyFileError::NotPem)),
        -33 => Err(Error::KeyFile(KeyFileError::NotDer)),
        -34 => Err(Error::KeyFile(KeyFileError::Truncated)),
        -35 => Err(Error::KeyFile(KeyFileError::Malformed)),
        -36 => Err(Error::KeyFile(KeyFileError::Encrypted)),
        -37 => Err(Error::KeyFile(KeyFileError::Certificate)),
        -38 => Err(Error::KeyFile(KeyFileError::WrongKind)),
        -39 => Err(Error::KeyFile(KeyFileError::WrongAlgorithm)),
        -40 => Err(Error::KeyFile(KeyFileError::WrongSet)),
        -41 => Err(Error::KeyFile(KeyFileError::NoRoom)),
        -42 => Err(Error::KeyFile(KeyFileError::NotUtf8)),
        _ => Err(Error::SelfTest),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "the key or ciphertext has the wrong length",
            Self::Rng => "the random generator failed",
            Self::PublicKey => "the public key is invalid",
            Self::SecretKey => "the secret key is invalid",
            Self::Ciphertext => "the ciphertext is invalid",
            Self::SelfTest => "this build does not give the known answer",
            Self::Workspace => "no workspace was lent",
            Self::KeyFile(cause) => return write!(f, "the key file cannot be used: {cause:?}"),
        })
    }
}

impl core::error::Error for Error {}
