//! Binds each parameter set to its C functions, and to the sizes that the build script took from its header.
#![allow(unused_macros, reason = "the features decide which are used")]

use core::ffi::c_int;

use crate::ffi;

/// The C function `kf_<set>_<name>`.
macro_rules! function {
    ($set:ident, $name:ident($($argument:ty),*)) => {{
        unsafe extern "C" {
            #[link_name = concat!("kf_", stringify!($set), "_", stringify!($name))]
            fn function($(_: $argument),*) -> c_int;
        }
        function
    }};
}

/// A set, then the check of its public keys, then that of its secret keys. The keys of a hybrid
/// start with those of ML-KEM-768, but any 32 bytes are an X-Wing secret key.
macro_rules! scheme {
    ($(#[$doc:meta])* $name:ident, $set:ident, $check_pk:expr, $check_sk:expr) => {
        #[allow(dead_code, unused_parens, clippy::double_parens, clippy::identity_op)]
        mod $set {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($set), ".rs"));
        }

        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
        pub struct $name;

        impl crate::scheme::Sealed for $name {}

        impl crate::Scheme for $name {
            type PublicKeyBytes = [u8; $set::PK_BYTES];
            type SecretKeyBytes = [u8; $set::SK_BYTES];
            type CiphertextBytes = [u8; $set::CT_BYTES];
            type SharedSecretBytes = [u8; $set::SS_BYTES];

            const STACK_BYTES: usize = $set::STACK_BYTES;
            const SELF_TEST_STACK_BYTES: usize = $set::SELF_TEST_STACK_BYTES;

            fn self_test() -> Result<(), crate::Error> {
                // SAFETY: it touches only its own stack.
                crate::error::check(unsafe { function!($set, self_test())() })
            }

            type ExchangeState = [u32; $set::EXCHANGE_WORDS];

            const EXCHANGE_START: ffi::Keypair = function!($set, exchange_start(*mut u8, *mut u8, *const ffi::Rng));
            const EXCHANGE_FINISH: ffi::Finish = function!($set, exchange_finish(*mut u8, *const u8, *mut u8));
            const KEYPAIR: ffi::Keypair = function!($set, keypair(*mut u8, *mut u8, *const ffi::Rng));
            const ENCAPS: ffi::Encaps = function!($set, encaps(*mut u8, *mut u8, *const u8, *const ffi::Rng));
            const DECAPS: ffi::Decaps = function!($set, decaps(*mut u8, *const u8, *const u8));
            const CHECK_PK: ffi::Check = $check_pk;
            const CHECK_SK: Option<ffi::Check> = $check_sk;
        }
    };
}

macro_rules! ml_kem {
    ($(#[$doc:meta])* $name:ident, $set:ident) => {
        scheme!($(#[$doc])* $name, $set, function!($set, check_pk(*const u8)), Some(function!($set, check_sk(*const u8))));

        impl crate::General for $name {
            type Seed = [u8; 64];
            type PreparedSk = [u32; $set::PREPARED_SK_WORDS];

            const KEYPAIR_FROM_SEED: ffi::KeypairFromSeed =
                function!($set, keypair_from_seed(*mut u8, *mut u8, *const u8));
            const PREPARE_SK: ffi::Prepare = function!($set, prepare_sk(*mut u8, *const u8));
            const DECAPS_PREPARED: ffi::Decaps = function!($set, decaps_prepared(*mut u8, *const u8, *const u8));
        }

        impl crate::MlKem for $name {
            type PreparedPk = [u32; $set::PREPARED_PK_WORDS];

            const PREPARE_PK: ffi::Prepare = function!($set, prepare_pk(*mut u8, *const u8));
            const ENCAPS_PREPARED: ffi::Encaps =
                function!($set, encaps_prepared(*mut u8, *mut u8, *const u8, *const ffi::Rng));

            const PK_DER_BYTES: usize = $set::PK_DER_BYTES;
            const SEED_DER_BYTES: usize = $set::SEED_DER_BYTES;
            const PK_FROM_DER: ffi::FromDer = function!($set, pk_from_der(*mut u8, *const u8, usize));
            const SK_FROM_DER: ffi::FromDer = function!($set, sk_from_der(*mut u8, *const u8, usize));
            const PK_TO_DER: ffi::ToDer = function!($set, pk_to_der(*mut u8, *const u8));
            const SEED_TO_DER: ffi::ToDer = function!($set, seed_to_der(*mut u8, *const u8));
        }
    };
}

#[cfg(feature = "ml-kem-512")]
ml_kem! {
    /// ML-KEM-512 (FIPS 203), for NIST's category 1.
    MlKem512, ml_kem_512
}

#[cfg(feature = "ml-kem-768")]
ml_kem! {
    /// ML-KEM-768 (FIPS 203), for NIST's category 3.
    MlKem768, ml_kem_768
}

#[cfg(feature = "ml-kem-1024")]
ml_kem! {
    /// ML-KEM-1024 (FIPS 203), for NIST's category 5.
    MlKem1024, ml_kem_1024
}

#[cfg(feature = "x25519-ml-kem-768")]
scheme! {
    /// TLS 1.3's group X25519MLKEM768. Its secret is safe only in a key schedule that hashes the transcript, as TLS's
    /// does: in other protocols use X-Wing.
    X25519MlKem768, x25519_ml_kem_768, check_tls_share, Some(function!(ml_kem_768, check_sk(*const u8)))
}

/// Also refuses a point of small order, so that no key that has passed can make an encapsulation fail.
#[cfg(feature = "x25519-ml-kem-768")]
unsafe extern "C" fn check_tls_share(pk: *const u8) -> c_int {
    // The u of each point whose order divides 8, on the curve or its twist, as high and low halves.
    const P: (u128, u128) = (u128::MAX >> 1, u128::MAX - 18);
    const SMALL: [(u128, u128); 7] = [
        (0, 0),
        (0, 1),
        (0x00b8495f16056286fdb1329ceb8d09da, 0x6ac49ff1fae35616aeb8413b7c7aebe0),
        (0x57119fd0dd4e22d8868e1c58c45c4404, 0x5bef839c55b1d0b1248c50a3bc959c5f),
        (P.0, P.1 - 1),
        P,
        (P.0, P.1 + 1),
    ];
    // SAFETY: the caller gives a whole key, which ends in the point.
    unsafe {
        let [low, high] = pk.add(x25519_ml_kem_768::PK_BYTES - 32).cast::<[[u8; 16]; 2]>().read();
        let point = (u128::from_le_bytes(high) & P.0, u128::from_le_bytes(low));
        if SMALL.contains(&point) { -2 } else { function!(ml_kem_768, check_pk(*const u8))(pk) }
    }
}

#[cfg(all(feature = "x25519-ml-kem-768", feature = "kem"))]
impl X25519MlKem768 {
    pub(crate) const KEYPAIR_FROM_SEED: ffi::KeypairFromSeed =
        function!(x25519_ml_kem_768, keypair_from_seed(*mut u8, *mut u8, *const u8));
}

#[cfg(feature = "x-wing")]
scheme! {
    /// X-Wing, a hybrid of ML-KEM-768 and X25519 for any protocol. Its specification is a draft, and may yet change.
    XWing, x_wing, function!(ml_kem_768, check_pk(*const u8)), None
}

#[cfg(feature = "x-wing")]
impl crate::General for XWing {
    type Seed = [u8; x_wing::SK_BYTES];
    type PreparedSk = [u8; x_wing::EXPANDED_SK_BYTES];

    const KEYPAIR_FROM_SEED: ffi::KeypairFromSeed = {
        unsafe extern "C" fn from_seed(pk: *mut u8, sk: *mut u8, seed: *const u8) -> c_int {
            // SAFETY: the seed is the secret key, and the caller's buffers have this set's sizes.
            unsafe {
                sk.copy_from_nonoverlapping(seed, x_wing::SK_BYTES);
                function!(x_wing, pk_from_sk(*mut u8, *const u8))(pk, sk)
            }
        }
        from_seed
    };
    const PREPARE_SK: ffi::Prepare = function!(x_wing, expand_sk(*mut u8, *const u8));
    const DECAPS_PREPARED: ffi::Decaps = function!(x_wing, decaps_expanded(*mut u8, *const u8, *const u8));
}
