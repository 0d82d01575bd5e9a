//! What a parameter set provides. The traits are sealed, because the unsafe code relies on their sizes.

use core::fmt::Debug;

use crate::slot::Plain;
use crate::{Error, ffi};

/// An array of bytes.
pub trait Bytes: Plain + AsRef<[u8]> + Copy + Debug + Eq {}

impl<const N: usize> Bytes for [u8; N] {}

/// Keeps other crates from implementing the traits.
pub trait Sealed {}

/// A parameter set.
pub trait Scheme: Sealed + Copy + Debug + Default + Ord + Send + Sync + 'static {
    /// An encoded public key, as `[u8; N]`.
    type PublicKeyBytes: Bytes;
    /// An encoded secret key, as `[u8; N]`.
    type SecretKeyBytes: Bytes;
    /// A ciphertext, as `[u8; N]`.
    type CiphertextBytes: Bytes;
    /// A shared secret, as `[u8; N]`.
    type SharedSecretBytes: Bytes;

    /// The most stack that the library takes in one operation. Your values, generator and interrupts add their own.
    const STACK_BYTES: usize;
    /// The same for [`self_test`](Self::self_test).
    const SELF_TEST_STACK_BYTES: usize;

    /// Runs each operation on fixed inputs, and compares the outputs with the known answer. Call it at start-up.
    fn self_test() -> Result<(), Error>;

    #[doc(hidden)]
    type ExchangeState: Plain;
    #[doc(hidden)]
    const EXCHANGE_START: ffi::Keypair;
    #[doc(hidden)]
    const EXCHANGE_FINISH: ffi::Finish;
    #[doc(hidden)]
    const KEYPAIR: ffi::Keypair;
    #[doc(hidden)]
    const ENCAPS: ffi::Encaps;
    #[doc(hidden)]
    const DECAPS: ffi::Decaps;
    #[doc(hidden)]
    const CHECK_PK: ffi::Check;
    #[doc(hidden)]
    const CHECK_SK: Option<ffi::Check>;
}

/// A set that suits any protocol: ML-KEM or X-Wing. Its keys come from a seed, and it refuses no ciphertext.
pub trait General: Scheme {
    /// What a key pair can be restored from, as `[u8; N]`.
    type Seed: Bytes;

    #[doc(hidden)]
    type PreparedSk: Plain;
    #[doc(hidden)]
    const KEYPAIR_FROM_SEED: ffi::KeypairFromSeed;
    #[doc(hidden)]
    const PREPARE_SK: ffi::Prepare;
    #[doc(hidden)]
    const DECAPS_PREPARED: ffi::Decaps;
}

/// A set of FIPS 203. Its public keys can be prepared too, and its keys have standard files.
pub trait MlKem: General {
    #[doc(hidden)]
    type PreparedPk: Plain;
    #[doc(hidden)]
    const PREPARE_PK: ffi::Prepare;
    #[doc(hidden)]
    const ENCAPS_PREPARED: ffi::Encaps;
    #[doc(hidden)]
    const PK_DER_BYTES: usize;
    #[doc(hidden)]
    const SEED_DER_BYTES: usize;
    #[doc(hidden)]
    const PK_FROM_DER: ffi::FromDer;
    #[doc(hidden)]
    const SK_FROM_DER: ffi::FromDer;
    #[doc(hidden)]
    const PK_TO_DER: ffi::ToDer;
    #[doc(hidden)]
    const SEED_TO_DER: ffi::ToDer;
}
