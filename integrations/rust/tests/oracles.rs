//! Every set gives the bytes of an independent implementation, from the same random stream.

mod common;

use common::Stream;
use kem::{Decapsulate, Encapsulate, FromSeed, Kem, KeyExport, TryDecapsulate, TryKeyInit};
use kemforge::{Ciphertext, KeyPair, PublicKey, Scheme, X25519MlKem768};
use rand_core::Rng;
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

const SEEDS: u32 = 24;

/// The public key, ciphertext, sender's and receiver's secrets, and the secret of a damaged ciphertext.
type Transcript = [Vec<u8>; 5];

fn damage(ciphertext: &mut [u8], seed: u32) {
    ciphertext[seed as usize * 397 % ciphertext.len()] ^= 1 << (seed % 8);
}

fn through_traits<K: Kem>(seed: u32) -> Transcript {
    let rng = &mut Stream(seed);
    let (secret, public) = K::generate_keypair_from_rng(rng);
    let (ciphertext, sent) = K::EncapsulationKey::new(&public.to_bytes()).unwrap().encapsulate_with_rng(rng);
    let mut damaged = ciphertext.clone();
    damage(&mut damaged, seed);
    let [received, rejected] = [&ciphertext, &damaged].map(|each| secret.try_decapsulate(each).unwrap());
    [public.to_bytes().to_vec(), ciphertext.to_vec(), sent.to_vec(), received.to_vec(), rejected.to_vec()]
}

fn directly<S: Scheme>(seed: u32) -> Transcript {
    let rng = &mut Stream(seed);
    let keys = KeyPair::<S>::generate(rng).unwrap();
    let (ciphertext, sent) = keys.public().encapsulate(rng).unwrap();
    let mut damaged = ciphertext.as_ref().to_vec();
    damage(&mut damaged, seed);
    let received = keys.secret().decapsulate(&ciphertext).unwrap();
    let rejected = keys.secret().decapsulate(Ciphertext::from_bytes(&damaged).unwrap()).unwrap();
    [keys.public().as_ref(), ciphertext.as_ref(), sent.as_ref(), received.as_ref(), rejected.as_ref()].map(Vec::from)
}

fn agree<Ours, Theirs>()
where
    Ours: Scheme + FromSeed<DecapsulationKey: Decapsulate>,
    Theirs: FromSeed<DecapsulationKey: Decapsulate, SeedSize = Ours::SeedSize>,
{
    for seed in 0..SEEDS {
        let expected = through_traits::<Theirs>(seed);
        assert_eq!(directly::<Ours>(seed), expected);
        assert_eq!(through_traits::<Ours>(seed), expected);
    }
    for byte in [0, 0xff] {
        let seed = kem::Seed::<Ours>::from_fn(|at| byte ^ at as u8);
        let mut key = Theirs::from_seed(&seed).1.to_bytes().to_vec();
        assert_eq!(Ours::from_seed(&seed).1.to_bytes().to_vec(), key);
        for (coefficient, valid) in [(3328u16, true), (3329, false), (4095, false)] {
            key[..2].copy_from_slice(&coefficient.to_le_bytes());
            assert_eq!(Theirs::EncapsulationKey::new_from_slice(&key).is_ok(), valid);
            assert_eq!(Ours::EncapsulationKey::new_from_slice(&key).is_ok(), valid);
            assert_eq!(PublicKey::<Ours>::from_bytes(&key).is_ok(), valid);
        }
    }
}

#[test]
fn ml_kem_is_that_of_the_ml_kem_crate() {
    agree::<kemforge::MlKem512, ml_kem::MlKem512>();
    agree::<kemforge::MlKem768, ml_kem::MlKem768>();
    agree::<kemforge::MlKem1024, ml_kem::MlKem1024>();
}

#[test]
fn x_wing_is_that_of_the_x_wing_crate() {
    agree::<kemforge::XWing, x_wing::XWingKem>();
}

#[test]
fn the_tls_hybrid_is_ml_kem_then_x25519() {
    for seed in 0..SEEDS {
        let (rng, mut receiver, mut sender) = (&mut Stream(seed), [0; 32], [0; 32]);
        let (secret, public) = ml_kem::MlKem768::generate_keypair_from_rng(rng);
        rng.fill_bytes(&mut receiver);
        let (ciphertext, shared) = public.encapsulate_with_rng(rng);
        rng.fill_bytes(&mut sender);

        let point = x25519(receiver, X25519_BASEPOINT_BYTES);
        let ciphertext = [&ciphertext[..], &x25519(sender, X25519_BASEPOINT_BYTES)].concat();
        let shared = [&shared[..], &x25519(sender, point)].concat();
        let mut damaged = ciphertext.clone();
        damage(&mut damaged, seed);
        let (lattice, curve) = damaged.split_last_chunk().unwrap();
        let rejected = [&secret.decapsulate_slice(lattice).unwrap()[..], &x25519(receiver, *curve)].concat();
        let expected = [[&public.to_bytes()[..], &point].concat(), ciphertext, shared.clone(), shared, rejected];
        assert_eq!(directly::<X25519MlKem768>(seed), expected);
        assert_eq!(through_traits::<X25519MlKem768>(seed), expected);
    }
}

#[test]
fn the_tls_hybrid_refuses_just_the_points_that_give_zero() {
    let (secret, public) = X25519MlKem768::generate_keypair_from_rng(&mut Stream(1));
    let torsion = curve25519_dalek::constants::EIGHT_TORSION.map(|point| point.to_montgomery().0);
    let around_p = (0xeb..=0xef).map(|low| std::array::from_fn(|at| if at == 0 { low } else { 0xff }));
    let mut refused = std::collections::BTreeSet::new();
    for mut point in torsion.into_iter().chain(around_p).chain([X25519_BASEPOINT_BYTES]) {
        for _ in 0..2 {
            point[31] ^= 0x80;
            let key = [&public.as_bytes()[..1184], &point].concat();
            let is_small = x25519([1; 32], point) == [0; 32];
            assert_eq!(PublicKey::<X25519MlKem768>::new_from_slice(&key).is_err(), is_small);
            assert_eq!(secret.try_decapsulate_slice(&key[96..]).is_err(), is_small);
            refused.extend(is_small.then_some(point));
        }
    }
    assert_eq!(refused.len(), 14);
}

#[test]
fn key_files_are_those_of_the_ml_kem_crate() {
    use kemforge::{MlKem768, PemLabel, SecretKey, der_to_pem, pem_to_der};
    use ml_kem::pkcs8::{EncodePrivateKey, EncodePublicKey};

    let (seed, mut der, mut pem) = (std::array::from_fn(|at| at as u8), [0; 1206], [0; 1800]);
    let (ours, theirs) = (KeyPair::<MlKem768>::from_seed(&seed).unwrap(), ml_kem::MlKem768::from_seed(&seed.into()));
    let text = theirs.1.to_public_key_pem(Default::default()).unwrap();
    assert_eq!(der_to_pem(&mut pem, ours.public().to_der(&mut der).unwrap(), PemLabel::PublicKey).unwrap(), text);
    assert_eq!(&PublicKey::from_der(pem_to_der(&mut der, text).unwrap()).unwrap(), ours.public());

    let text = theirs.0.to_pkcs8_pem(Default::default()).unwrap();
    let written = KeyPair::<MlKem768>::seed_to_der(&seed, &mut der).unwrap();
    assert_eq!(der_to_pem(&mut pem, written, PemLabel::PrivateKey).unwrap(), *text);
    let read = SecretKey::<MlKem768>::from_der(pem_to_der(&mut der, &*text).unwrap()).unwrap();
    assert_eq!(read.as_bytes(), ours.secret().as_bytes());
}
