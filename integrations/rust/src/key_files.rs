//! ML-KEM's key files (RFC 9935), as OpenSSL reads and writes them. Buffers that hold a secret key are yours to erase.

use core::ffi::{CStr, c_char, c_int};
use core::str;

use crate::error::check;
use crate::ffi::{input, output};
use crate::slot::by_value;
use crate::{Error, KeyFileError, KeyPair, MlKem, PublicKey, SecretKey, Slot};

unsafe extern "C" {
    fn kf_pem_to_der(der: *mut u8, length: &mut usize, pem: *const u8, pem_length: usize) -> c_int;
    fn kf_der_to_pem(
        pem: *mut u8,
        length: &mut usize,
        der: *const u8,
        der_length: usize,
        label: *const c_char,
    ) -> c_int;
}

/// The label of a PEM block.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum PemLabel {
    /// `PUBLIC KEY`
    PublicKey,
    /// `PRIVATE KEY`
    PrivateKey,
}

/// Decodes the first key in a PEM file, and returns the part of the buffer that holds it.
pub fn pem_to_der(buffer: &mut [u8], pem: impl AsRef<[u8]>) -> Result<&[u8], Error> {
    let (pem, mut length) = (pem.as_ref(), buffer.len());
    // SAFETY: each pointer comes with its length.
    check(unsafe { kf_pem_to_der(buffer.as_mut_ptr(), &mut length, pem.as_ptr(), pem.len()) })?;
    Ok(&buffer[..length])
}

/// Writes a PEM block. The buffer needs one byte more than the text, which is under `der.len() * 3 / 2 + 60`.
pub fn der_to_pem<'a>(buffer: &'a mut [u8], der: &[u8], label: PemLabel) -> Result<&'a str, Error> {
    let label: &CStr = if label == PemLabel::PublicKey { c"PUBLIC KEY" } else { c"PRIVATE KEY" };
    let mut length = buffer.len();
    // SAFETY: each pointer comes with its length or ends in a NUL. The text is ASCII, and a check would branch on it.
    unsafe {
        check(kf_der_to_pem(buffer.as_mut_ptr(), &mut length, der.as_ptr(), der.len(), label.as_ptr()))?;
        Ok(str::from_utf8_unchecked(&buffer[..length]))
    }
}

fn first(buffer: &mut [u8], length: usize) -> Result<&mut [u8], Error> {
    buffer.get_mut(..length).ok_or(Error::KeyFile(KeyFileError::NoRoom))
}

impl<S: MlKem> PublicKey<S> {
    /// The length of its key file.
    pub const DER_BYTES: usize = S::PK_DER_BYTES;

    /// Reads and checks a SubjectPublicKeyInfo.
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        by_value(|slot: &mut Slot<Self>| {
            // SAFETY: the key is this set's.
            check(unsafe { S::PK_FROM_DER(output(&mut slot.0), der.as_ptr(), der.len()) })?;
            Ok(&slot.0)
        })
    }

    /// Writes a SubjectPublicKeyInfo, and returns the part of the buffer that holds it.
    pub fn to_der<'a>(&self, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
        let der = first(buffer, Self::DER_BYTES)?;
        // SAFETY: the buffer has the length that this set writes.
        check(unsafe { S::PK_TO_DER(der.as_mut_ptr(), input(self)) })?;
        Ok(der)
    }
}

impl<S: MlKem> SecretKey<S> {
    /// Reads PKCS #8 that holds the seed, the expanded key or both, with every check that the form allows.
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        by_value(|slot| Self::from_der_in(slot, der))
    }

    /// [`from_der`](Self::from_der), in place.
    pub fn from_der_in<'a>(slot: &'a mut Slot<Self>, der: &[u8]) -> Result<&'a Self, Error> {
        // SAFETY: the key is this set's.
        check(unsafe { S::SK_FROM_DER(output(&mut slot.0), der.as_ptr(), der.len()) })?;
        Ok(&slot.0)
    }
}

impl<S: MlKem> KeyPair<S> {
    /// The length of a seed's key file.
    pub const SEED_DER_BYTES: usize = S::SEED_DER_BYTES;

    /// Writes a seed as PKCS #8, and returns the part of the buffer that holds it.
    pub fn seed_to_der<'a>(seed: &S::Seed, buffer: &'a mut [u8]) -> Result<&'a [u8], Error> {
        let der = first(buffer, Self::SEED_DER_BYTES)?;
        // SAFETY: the buffer has the length that this set writes.
        check(unsafe { S::SEED_TO_DER(der.as_mut_ptr(), input(seed)) })?;
        Ok(der)
    }
}
