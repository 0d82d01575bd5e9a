//! A key that serves once, as a TLS client's does.

use core::borrow::BorrowMut;
use core::fmt;
use core::marker::PhantomData;

use rand_core::TryCryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::error::check;
use crate::ffi::{Rng, input, output};
use crate::slot::{Plain, by_value};
use crate::{Ciphertext, Error, PublicKey, Scheme, SharedSecret, Slot};

/// What an [`Exchange`] keeps between its two steps.
pub struct ExchangeState<S: Scheme> {
    public: PublicKey<S>,
    secret: S::ExchangeState,
}

// SAFETY: it holds only arrays of integers.
unsafe impl<S: Scheme> Plain for ExchangeState<S> {}

/// An exchange under way. It gives the bytes of a key pair and a decapsulation, in less time.
///
/// [`finish`](Self::finish) consumes it, so its key cannot serve twice. It is erased then, or when it is dropped.
/// `P` is its place: a slot of its own, or one that it borrows.
pub struct Exchange<S: Scheme, P: BorrowMut<Slot<ExchangeState<S>>> = Slot<ExchangeState<S>>>(P, PhantomData<S>);

impl<S: Scheme> Exchange<S> {
    /// Makes the key. It fails only if the generator does.
    pub fn start<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        Exchange(Slot::new(), PhantomData).started(rng)
    }

    /// [`start`](Self::start), in place.
    pub fn start_in<'a, R: TryCryptoRng + ?Sized>(
        slot: &'a mut Slot<ExchangeState<S>>,
        rng: &mut R,
    ) -> Result<Exchange<S, &'a mut Slot<ExchangeState<S>>>, Error> {
        Exchange(slot, PhantomData).started(rng)
    }
}

impl<S: Scheme, P: BorrowMut<Slot<ExchangeState<S>>>> Exchange<S, P> {
    fn started<R: TryCryptoRng + ?Sized>(mut self, mut rng: &mut R) -> Result<Self, Error> {
        let ExchangeState { public, secret } = &mut self.0.borrow_mut().0;
        // SAFETY: both are this set's, and the state has C's alignment.
        check(unsafe { S::EXCHANGE_START(output(public), output(secret), &Rng::new(&mut rng)) })?;
        Ok(self)
    }

    /// The key to send.
    pub fn public(&self) -> &PublicKey<S> {
        &self.0.borrow().0.public
    }

    /// Recovers the peer's secret, as [`SecretKey::decapsulate`](crate::SecretKey::decapsulate) does.
    pub fn finish(self, ciphertext: &Ciphertext<S>) -> Result<SharedSecret<S>, Error> {
        by_value(|slot| self.finish_in(slot, ciphertext))
    }

    /// [`finish`](Self::finish), in place.
    pub fn finish_in<'a>(
        mut self,
        slot: &'a mut Slot<SharedSecret<S>>,
        ciphertext: &Ciphertext<S>,
    ) -> Result<&'a SharedSecret<S>, Error> {
        let state = output(&mut self.0.borrow_mut().0.secret);
        // SAFETY: every buffer is this set's.
        check(unsafe { S::EXCHANGE_FINISH(output(&mut slot.0), input(ciphertext), state) })?;
        Ok(&slot.0)
    }
}

impl<S: Scheme, P: BorrowMut<Slot<ExchangeState<S>>>> Drop for Exchange<S, P> {
    fn drop(&mut self) {
        self.0.borrow_mut().zeroize();
    }
}

impl<S: Scheme, P: BorrowMut<Slot<ExchangeState<S>>>> ZeroizeOnDrop for Exchange<S, P> {}

impl<S: Scheme, P: BorrowMut<Slot<ExchangeState<S>>>> fmt::Debug for Exchange<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Exchange(..)")
    }
}
