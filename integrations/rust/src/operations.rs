//! Key generation, encapsulation and decapsulation.

use rand_core::TryCryptoRng;

use crate::error::check;
use crate::ffi::{self, Rng, input, output};
use crate::slot::by_value;
use crate::{Ciphertext, Encapsulation, Error, General, KeyPair, PublicKey, Scheme, SecretKey, SharedSecret, Slot};

impl<S: Scheme> KeyPair<S> {
    /// Makes a key pair. It fails only if the generator does.
    pub fn generate<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        by_value(|slot| Self::generate_in(slot, rng))
    }

    /// [`generate`](Self::generate), in place.
    pub fn generate_in<'a, R: TryCryptoRng + ?Sized>(
        slot: &'a mut Slot<Self>,
        mut rng: &mut R,
    ) -> Result<&'a Self, Error> {
        let keys = &mut slot.0;
        // SAFETY: the keys are this set's.
        check(unsafe { S::KEYPAIR(output(&mut keys.public), output(&mut keys.secret), &Rng::new(&mut rng)) })?;
        Ok(keys)
    }
}

impl<S: General> KeyPair<S> {
    /// Restores the key pair of a seed, which is as secret as the key and must come from a cryptographic generator.
    /// A blank seed, as erased flash would give, is refused.
    pub fn from_seed(seed: &S::Seed) -> Result<Self, Error> {
        by_value(|slot| Self::from_seed_in(slot, seed))
    }

    /// [`from_seed`](Self::from_seed), in place.
    pub fn from_seed_in<'a>(slot: &'a mut Slot<Self>, seed: &S::Seed) -> Result<&'a Self, Error> {
        // SAFETY: the function and the seed are this set's.
        unsafe { restore(S::KEYPAIR_FROM_SEED, input(seed), slot) }
    }
}

/// # Safety
/// `from_seed` must be the function of the set `S`, and `seed` as long as it takes.
pub(crate) unsafe fn restore<S: Scheme>(
    from_seed: ffi::KeypairFromSeed,
    seed: *const u8,
    slot: &mut Slot<KeyPair<S>>,
) -> Result<&KeyPair<S>, Error> {
    let keys = &mut slot.0;
    // SAFETY: the keys are this set's, and the caller answers for the seed.
    check(unsafe { from_seed(output(&mut keys.public), output(&mut keys.secret), seed) })?;
    Ok(keys)
}

impl<S: Scheme> PublicKey<S> {
    /// Makes a secret and its ciphertext. It fails only if the generator does.
    pub fn encapsulate<R: TryCryptoRng + ?Sized>(&self, rng: &mut R) -> Result<Encapsulation<S>, Error> {
        by_value(|slot| self.encapsulate_in(slot, rng))
    }

    /// [`encapsulate`](Self::encapsulate), in place.
    pub fn encapsulate_in<'a, R: TryCryptoRng + ?Sized>(
        &self,
        slot: &'a mut Slot<Encapsulation<S>>,
        rng: &mut R,
    ) -> Result<&'a Encapsulation<S>, Error> {
        // SAFETY: the function is this key's.
        unsafe { encapsulate(S::ENCAPS, input(self), slot, rng) }
    }
}

impl<S: Scheme> SecretKey<S> {
    /// Recovers the sender's secret. An invalid ciphertext gives a secret that differs from the sender's, and no error,
    /// except that `X25519MlKem768` refuses a point of small order.
    pub fn decapsulate(&self, ciphertext: &Ciphertext<S>) -> Result<SharedSecret<S>, Error> {
        by_value(|slot| self.decapsulate_in(slot, ciphertext))
    }

    /// [`decapsulate`](Self::decapsulate), in place.
    pub fn decapsulate_in<'a>(
        &self,
        slot: &'a mut Slot<SharedSecret<S>>,
        ciphertext: &Ciphertext<S>,
    ) -> Result<&'a SharedSecret<S>, Error> {
        // SAFETY: every buffer is this set's.
        check(unsafe { S::DECAPS(output(&mut slot.0), input(ciphertext), input(self)) })?;
        Ok(&slot.0)
    }
}

/// # Safety
/// `encaps` must be a function of the set `S`, and `key` the kind of key that it takes.
pub(crate) unsafe fn encapsulate<'a, S: Scheme, R: TryCryptoRng + ?Sized>(
    encaps: ffi::Encaps,
    key: *const u8,
    slot: &'a mut Slot<Encapsulation<S>>,
    mut rng: &mut R,
) -> Result<&'a Encapsulation<S>, Error> {
    let (ciphertext, secret) = &mut slot.0;
    // SAFETY: the outputs are this set's, and the caller answers for the key.
    check(unsafe { encaps(output(ciphertext), output(secret), key, &Rng::new(&mut rng)) })?;
    Ok(&slot.0)
}
