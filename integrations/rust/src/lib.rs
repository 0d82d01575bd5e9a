//! ML-KEM (FIPS 203) and its hybrids for microcontrollers: a safe interface to kemforge's C and assembly.
//!
//! The receiver makes a [`KeyPair`] and publishes its [`PublicKey`]. The sender encapsulates to that key, and gets a
//! [`SharedSecret`] and a [`Ciphertext`], from which the receiver's [`SecretKey`] gets the same secret. Each type takes
//! its parameter set, a [`Scheme`], as an argument, and each set is a Cargo feature. For a key that serves once, an
//! [`Exchange`] is faster.
//!
//! Secrets are erased when they are dropped. A move may leave a copy behind, so every operation also has a form that
//! writes into a [`Slot`]. The crate's README has examples, and says how the build picks its assembly.
#![no_std]

mod error;
mod exchange;
mod ffi;
mod key_files;
mod keys;
mod operations;
mod prepared;
mod rng;
mod scheme;
mod sets;
mod slot;
#[cfg(feature = "kem")]
mod traits;

pub use error::{Error, KeyFileError};
pub use exchange::{Exchange, ExchangeState};
#[cfg(feature = "kem")]
pub use kem;
pub use key_files::{PemLabel, der_to_pem, pem_to_der};
pub use keys::{Ciphertext, Encapsulation, KeyPair, PublicKey, SecretKey, SharedSecret};
pub use prepared::{PreparedPublicKey, PreparedSecretKey};
pub use rand_core;
pub use rng::RngFn;
pub use scheme::{General, MlKem, Scheme};
pub use sets::*;
pub use slot::Slot;
pub use zeroize;

#[cfg(all(doctest, feature = "ml-kem-768", feature = "kem"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Manual;
