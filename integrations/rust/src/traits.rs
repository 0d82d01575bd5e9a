//! RustCrypto's `kem` traits, with a `KeyPair` as the decapsulation key.
//!
//! They let no encapsulation fail, and a checked key and a generator that cannot fail leave the library no error to
//! give. They cannot report a blank seed either, so that is a panic.
#![allow(unused_imports, unused_macros, reason = "the features decide which are used")]

use hybrid_array::AssocArraySize;
use kem::{InvalidKey, Key};
use rand_core::{CryptoRng, TryCryptoRng};
use zeroize::Zeroizing;

use crate::operations::restore;
use crate::slot::by_value;
use crate::{Ciphertext, Error, General, KeyPair, PublicKey, Scheme, Slot};

type SizeOf<Bytes> = <Bytes as AssocArraySize>::Size;

macro_rules! kem {
    ($set:ty, $seed:ty) => {
        impl kem::Kem for $set {
            type DecapsulationKey = KeyPair<Self>;
            type EncapsulationKey = PublicKey<Self>;
            type SharedKeySize = SizeOf<<Self as Scheme>::SharedSecretBytes>;
            type CiphertextSize = SizeOf<<Self as Scheme>::CiphertextBytes>;
        }

        impl kem::KeySizeUser for PublicKey<$set> {
            type KeySize = SizeOf<<$set as Scheme>::PublicKeyBytes>;
        }

        impl kem::TryKeyInit for PublicKey<$set> {
            fn new(key: &Key<Self>) -> Result<Self, InvalidKey> {
                Self::from_bytes(key).cloned().map_err(|_| InvalidKey)
            }
        }

        impl kem::KeyExport for PublicKey<$set> {
            fn to_bytes(&self) -> Key<Self> {
                (*self.as_bytes()).into()
            }
        }

        impl kem::Encapsulate for PublicKey<$set> {
            type Kem = $set;

            fn encapsulate_with_rng<R>(&self, rng: &mut R) -> (kem::Ciphertext<$set>, kem::SharedKey<$set>)
            where
                R: CryptoRng + ?Sized,
            {
                let mut slot = Slot::new();
                let (ciphertext, secret) = self.encapsulate_in(&mut slot, rng).expect("the key was checked");
                ((*ciphertext.as_bytes()).into(), (*secret.as_bytes()).into())
            }
        }

        impl kem::KeySizeUser for KeyPair<$set> {
            type KeySize = SizeOf<$seed>;
        }

        impl kem::KeyInit for KeyPair<$set> {
            fn new(seed: &Key<Self>) -> Self {
                // SAFETY: the function and the seed are this set's.
                by_value(|slot| unsafe { restore(<$set>::KEYPAIR_FROM_SEED, seed.as_ptr(), slot) })
                    .expect("the seed is not blank")
            }
        }

        impl kem::Generate for KeyPair<$set> {
            fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
                let mut seed = Zeroizing::new([0; size_of::<$seed>()]);
                rng.try_fill_bytes(&mut *seed)?;
                Ok(kem::KeyInit::new((&*seed).into()))
            }
        }

        impl kem::Decapsulator for KeyPair<$set> {
            type Kem = $set;

            fn encapsulation_key(&self) -> &PublicKey<$set> {
                self.public()
            }
        }
    };
    ($set:ty) => {
        kem!($set, <$set as General>::Seed);

        impl kem::Decapsulate for KeyPair<$set> {
            fn decapsulate(&self, ciphertext: &kem::Ciphertext<$set>) -> kem::SharedKey<$set> {
                let mut slot = Slot::new();
                let ciphertext = Ciphertext::from_bytes(ciphertext).expect("the type fixes the length");
                let secret = self.secret().decapsulate_in(&mut slot, ciphertext).expect("rejection is implicit");
                (*secret.as_bytes()).into()
            }
        }
    };
}

#[cfg(feature = "ml-kem-512")]
kem!(crate::MlKem512);
#[cfg(feature = "ml-kem-768")]
kem!(crate::MlKem768);
#[cfg(feature = "ml-kem-1024")]
kem!(crate::MlKem1024);
#[cfg(feature = "x-wing")]
kem!(crate::XWing);
#[cfg(feature = "x25519-ml-kem-768")]
kem!(crate::X25519MlKem768, [u8; 96]);

/// A ciphertext with a point of small order is an error, so this set lacks `Decapsulate`.
#[cfg(feature = "x25519-ml-kem-768")]
impl kem::TryDecapsulate for KeyPair<crate::X25519MlKem768> {
    type Error = Error;

    fn try_decapsulate(&self, ciphertext: &kem::Ciphertext<Self::Kem>) -> Result<kem::SharedKey<Self::Kem>, Error> {
        let mut slot = Slot::new();
        Ok((*self.secret().decapsulate_in(&mut slot, Ciphertext::from_bytes(ciphertext)?)?.as_bytes()).into())
    }
}

/// For `TryDecapsulate::try_decapsulate_slice`.
impl From<core::array::TryFromSliceError> for Error {
    fn from(_: core::array::TryFromSliceError) -> Self {
        Self::Length
    }
}
