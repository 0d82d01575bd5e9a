//! A generator made of a function.

use rand_core::{TryCryptoRng, TryRng, utils};

use crate::Error;

/// Makes a generator of any function that fills a buffer with cryptographically random bytes, or fails.
///
/// It serves a driver that has another version of `rand_core`, or none: `RngFn(|out: &mut [u8]| trng.try_fill_bytes(out))`.
pub struct RngFn<F>(pub F);

impl<F: FnMut(&mut [u8]) -> Result<(), E>, E> TryRng for RngFn<F> {
    type Error = Error;

    fn try_fill_bytes(&mut self, out: &mut [u8]) -> Result<(), Error> {
        self.0(out).map_err(|_| Error::Rng)
    }

    fn try_next_u32(&mut self) -> Result<u32, Error> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Error> {
        utils::next_word_via_fill(self)
    }
}

impl<F: FnMut(&mut [u8]) -> Result<(), E>, E> TryCryptoRng for RngFn<F> {}
