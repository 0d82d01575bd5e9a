//! What the wrapper adds: checks of input, errors, erasure, and the forms that work in place.

mod common;

use std::mem::MaybeUninit;
use std::{fmt, slice};

use common::Stream;
use kemforge::rand_core::{Rng, TryCryptoRng, TryRng, utils};
use kemforge::zeroize::Zeroize;
use kemforge::*;

/// Runs a generic function for each of some sets, or of all.
macro_rules! each {
    ($test:ident) => { each!($test: MlKem512, MlKem768, MlKem1024, X25519MlKem768, XWing) };
    ($test:ident: $($set:ty),*) => {{ $($test::<$set>();)* }};
}

fn keys<S: Scheme>() -> KeyPair<S> {
    KeyPair::generate(&mut Stream(1)).unwrap()
}

/// Gives this many bytes, and then fails.
struct Failing(usize);

impl TryRng for Failing {
    type Error = fmt::Error;

    fn try_fill_bytes(&mut self, out: &mut [u8]) -> Result<(), fmt::Error> {
        Stream(7).fill_bytes(out);
        self.0 = self.0.checked_sub(out.len()).ok_or(fmt::Error)?;
        Ok(())
    }

    fn try_next_u32(&mut self) -> Result<u32, fmt::Error> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, fmt::Error> {
        utils::next_word_via_fill(self)
    }
}

impl TryCryptoRng for Failing {}

/// Whether a value that has no padding is all zero.
fn is_zero<T>(value: *const T) -> bool {
    // SAFETY: every caller's value is still allocated, and all its bytes were written.
    unsafe { slice::from_raw_parts(value.cast::<u8>(), size_of::<T>()) }.iter().all(|&byte| byte == 0)
}

fn is_erased_when_dropped<T>(value: T) -> bool {
    let mut place = MaybeUninit::new(value);
    assert!(!is_zero(place.as_ptr()));
    // SAFETY: it was initialised above, and is dropped once.
    unsafe { place.assume_init_drop() };
    is_zero(place.as_ptr())
}

#[test]
fn self_tests_pass() {
    fn test<S: Scheme>() {
        assert_eq!(S::self_test(), Ok(()));
        assert!(S::SELF_TEST_STACK_BYTES > S::STACK_BYTES + size_of::<KeyPair<S>>());
    }
    each!(test);
}

#[test]
fn encodings_are_read_at_any_alignment_and_only_at_their_length() {
    fn test<S: Scheme>() {
        let keys = keys::<S>();
        let (ciphertext, sent) = keys.public().encapsulate(&mut Stream(2)).unwrap();
        for offset in 1..5 {
            let [pk, sk, ct] = [keys.public().as_ref(), keys.secret().as_ref(), ciphertext.as_ref()]
                .map(|bytes| [&vec![0; offset], bytes].concat());
            let public = PublicKey::<S>::from_bytes(&pk[offset..]).unwrap();
            assert_eq!(public.encapsulate(&mut Stream(2)).unwrap().0, ciphertext);
            let secret = SecretKey::<S>::from_bytes(&sk[offset..]).unwrap();
            let received = secret.decapsulate(Ciphertext::from_bytes(&ct[offset..]).unwrap()).unwrap();
            assert_eq!(received.as_bytes(), sent.as_bytes());
            for start in [offset - 1, offset + 1] {
                assert_eq!(PublicKey::<S>::from_bytes(&pk[start..]).err(), Some(Error::Length));
                assert_eq!(SecretKey::<S>::from_bytes(&sk[start..]).err(), Some(Error::Length));
                assert_eq!(Ciphertext::<S>::from_bytes(&ct[start..]).err(), Some(Error::Length));
            }
        }
        assert_eq!(PublicKey::<S>::from_bytes(&[]).err(), Some(Error::Length));
    }
    each!(test);
}

#[test]
fn invalid_keys_are_refused() {
    fn public<S: Scheme>() {
        assert_eq!(PublicKey::<S>::from_bytes(&vec![0xff; PublicKey::<S>::BYTES]).err(), Some(Error::PublicKey));
    }
    fn secret<S: Scheme>() {
        let mut bytes = keys::<S>().secret().as_ref().to_vec();
        bytes[SecretKey::<S>::BYTES - 100] ^= 1; // in its copy of the public key
        assert_eq!(SecretKey::<S>::from_bytes(&bytes).err(), Some(Error::SecretKey));
    }
    each!(public);
    each!(secret: MlKem512, MlKem768, MlKem1024, X25519MlKem768);
}

#[test]
fn the_tls_hybrid_refuses_points_of_small_order() {
    let keys = keys::<X25519MlKem768>();
    let mut pk = *keys.public().as_bytes();
    pk[1184..].fill(0);
    assert_eq!(PublicKey::<X25519MlKem768>::from_bytes(&pk).err(), Some(Error::PublicKey));
    assert_eq!(keys.secret().decapsulate(Ciphertext::from_bytes(&[0; 1120]).unwrap()).err(), Some(Error::Ciphertext));
}

#[test]
fn a_failing_generator_is_an_error_that_leaves_nothing() {
    fn test<S: Scheme>() {
        let (mut pair, mut sent) = (Slot::new(), Slot::new());
        assert_eq!(KeyPair::<S>::generate_in(&mut pair, &mut Failing(0)).err(), Some(Error::Rng));
        assert_eq!(keys::<S>().public().encapsulate_in(&mut sent, &mut Failing(0)).err(), Some(Error::Rng));
        assert!(is_zero(&pair) && is_zero(&sent));
    }
    each!(test);
    assert_eq!(KeyPair::<X25519MlKem768>::generate(&mut Failing(64)).err(), Some(Error::Rng));
    assert!(KeyPair::<X25519MlKem768>::generate(&mut Failing(96) as &mut dyn TryCryptoRng<Error = _>).is_ok());
}

#[test]
fn secrets_are_erased_and_never_printed() {
    fn test<S: Scheme>() {
        let mut slot = Slot::new();
        let keys = KeyPair::<S>::generate_in(&mut slot, &mut Stream(1)).unwrap();
        let (_, shared) = keys.public().encapsulate(&mut Stream(2)).unwrap();
        assert_eq!(format!("{shared:?}"), "SharedSecret(..)");
        assert!(format!("{keys:?}").ends_with("secret: SecretKey(..) }"));
        assert!(is_erased_when_dropped(shared) && is_erased_when_dropped(keys.secret().clone()));
        slot.zeroize();
        assert!(is_zero(&slot));
    }
    each!(test);
}

#[test]
fn a_seed_restores_the_pair_that_was_drawn_from_it() {
    let mut seed = [0; 64];
    Stream(1).fill_bytes(&mut seed);
    assert_eq!(KeyPair::<MlKem768>::from_seed(&seed).unwrap().secret().as_ref(), keys::<MlKem768>().secret().as_ref());
    let restored = KeyPair::<XWing>::from_seed(seed.first_chunk().unwrap()).unwrap();
    assert_eq!((restored.public(), restored.secret().as_ref()), (keys().public(), &seed[..32]));
    for blank in [0, 0xff] {
        assert_eq!(KeyPair::<MlKem768>::from_seed(&[blank; 64]).err(), Some(Error::SecretKey));
        assert_eq!(KeyPair::<XWing>::from_seed(&[blank; 32]).err(), Some(Error::SecretKey));
    }
}

#[test]
fn prepared_keys_give_the_same_bytes() {
    fn public<S: MlKem>() {
        let (keys, mut slot) = (keys::<S>(), Slot::new());
        let prepared = keys.public().prepare_in(&mut slot).unwrap();
        let (fast, plain) = (prepared.encapsulate(&mut Stream(2)), keys.public().encapsulate(&mut Stream(2)));
        let (fast, plain) = (fast.unwrap(), plain.unwrap());
        assert_eq!((&fast.0, fast.1.as_bytes()), (&plain.0, plain.1.as_bytes()));
        assert_eq!(prepared.encapsulate(&mut Failing(0)).err(), Some(Error::Rng));
    }
    fn secret<S: General>() {
        let (keys, mut slot) = (keys::<S>(), Slot::new());
        let (ciphertext, sent) = keys.public().encapsulate(&mut Stream(2)).unwrap();
        let prepared = keys.secret().prepare_in(&mut slot).unwrap();
        assert_eq!(prepared.decapsulate(&ciphertext).unwrap().as_bytes(), sent.as_bytes());
        assert!(is_erased_when_dropped(slot));
    }
    each!(public: MlKem512, MlKem768, MlKem1024);
    each!(secret: MlKem512, MlKem768, MlKem1024, XWing);
}

#[test]
fn a_function_is_a_generator() {
    use rand_core_06::RngCore;
    let mut stream = Stream(1);
    let drawn = KeyPair::<MlKem768>::generate(&mut RngFn(|out: &mut [u8]| stream.try_fill_bytes(out))).unwrap();
    assert_eq!(drawn.public(), keys().public());
    assert!(drawn.public().encapsulate(&mut RngFn(|out: &mut [u8]| rand_core_06::OsRng.try_fill_bytes(out))).is_ok());
    assert_eq!(drawn.public().encapsulate(&mut RngFn(|_: &mut [u8]| Err("stuck"))).err(), Some(Error::Rng));
}

#[test]
fn an_exchange_gives_the_same_bytes_and_erases_its_key() {
    fn test<S: Scheme>() {
        let (keys, mut slot) = (keys::<S>(), Slot::new());
        let (ciphertext, sent) = keys.public().encapsulate(&mut Stream(2)).unwrap();
        let owned = Exchange::<S>::start(&mut Stream(1)).unwrap();
        assert_eq!((owned.public(), format!("{owned:?}").as_str()), (keys.public(), "Exchange(..)"));
        assert_eq!(owned.finish(&ciphertext).unwrap().as_bytes(), sent.as_bytes());
        assert!(is_erased_when_dropped(Exchange::<S>::start(&mut Stream(1)).unwrap()));

        let lent = Exchange::<S>::start_in(&mut slot, &mut Stream(1)).unwrap();
        assert_eq!(lent.finish_in(&mut Slot::new(), &ciphertext).unwrap().as_bytes(), sent.as_bytes());
        assert!(is_zero(&slot));
        drop(Exchange::<S>::start_in(&mut slot, &mut Stream(1)).unwrap());
        assert!(is_zero(&slot));
        assert_eq!(Exchange::<S>::start_in(&mut slot, &mut Failing(0)).err(), Some(Error::Rng));
    }
    each!(test);
}

#[test]
fn a_bad_key_file_names_its_cause() {
    use KeyFileError::*;
    let (public, mut der, mut pem) = (keys::<MlKem768>().public().clone(), [0; 1300], [0; 1800]);
    let der = public.to_der(&mut der).unwrap();
    let pem = der_to_pem(&mut pem, der, PemLabel::PublicKey).unwrap();
    let saved = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    assert_eq!(pem_to_der(&mut [0; 1206], saved), Ok(der));
    for (error, cause) in [
        (PublicKey::<MlKem768>::from_der(pem.as_bytes()).err(), NotDer),
        (PublicKey::<MlKem768>::from_der(&der[..1205]).err(), Truncated),
        (PublicKey::<MlKem512>::from_der(der).err(), WrongSet),
        (SecretKey::<MlKem768>::from_der(der).err(), WrongKind),
        (pem_to_der(&mut [0; 1300], "").err(), NotPem),
        (pem_to_der(&mut [0; 1205], pem).err(), NoRoom),
        (der_to_pem(&mut [], der, PemLabel::PublicKey).err(), NoRoom),
        (public.to_der(&mut [0; 1205]).err(), NoRoom),
        (KeyPair::<MlKem768>::seed_to_der(&[1; 64], &mut [0; 85]).err(), NoRoom),
    ] {
        assert_eq!(error, Some(Error::KeyFile(cause)));
    }
}
