//! The C interface. Its buffers have exactly their set's sizes and do not overlap, and no pointer outlives a call.

use core::ffi::{c_int, c_void};
use core::{ptr, slice};

use rand_core::TryCryptoRng;

pub type Keypair = unsafe extern "C" fn(pk: *mut u8, sk: *mut u8, rng: *const Rng) -> c_int;
pub type KeypairFromSeed = unsafe extern "C" fn(pk: *mut u8, sk: *mut u8, seed: *const u8) -> c_int;
pub type Encaps = unsafe extern "C" fn(ct: *mut u8, ss: *mut u8, pk: *const u8, rng: *const Rng) -> c_int;
pub type Decaps = unsafe extern "C" fn(ss: *mut u8, ct: *const u8, sk: *const u8) -> c_int;
pub type Finish = unsafe extern "C" fn(ss: *mut u8, ct: *const u8, state: *mut u8) -> c_int;
pub type FromDer = unsafe extern "C" fn(key: *mut u8, der: *const u8, length: usize) -> c_int;
pub type ToDer = unsafe extern "C" fn(der: *mut u8, key: *const u8) -> c_int;
pub type Check = unsafe extern "C" fn(key: *const u8) -> c_int;
pub type Prepare = unsafe extern "C" fn(prepared: *mut u8, key: *const u8) -> c_int;

unsafe extern "C" {
    pub fn kf_wipe(memory: *mut c_void, length: usize);
}

/// `kf_rng`. It may be used for as long as the generator that it was made from is not.
#[repr(C)]
pub struct Rng {
    fill: unsafe extern "C" fn(*mut c_void, *mut u8, usize) -> c_int,
    context: *mut c_void,
}

impl Rng {
    pub fn new<R: TryCryptoRng>(rng: &mut R) -> Self {
        Self { fill: fill::<R>, context: ptr::from_mut(rng).cast() }
    }
}

unsafe extern "C" fn fill<R: TryCryptoRng>(context: *mut c_void, out: *mut u8, length: usize) -> c_int {
    // SAFETY: `context` is the generator of `Rng::new`. C's buffer may be uninitialised, so it is zeroed first.
    let (rng, out) = unsafe {
        out.write_bytes(0, length);
        (&mut *context.cast::<R>(), slice::from_raw_parts_mut(out, length))
    };
    rng.try_fill_bytes(out).is_err().into()
}

pub fn input<T>(buffer: &T) -> *const u8 {
    ptr::from_ref(buffer).cast()
}

pub fn output<T>(buffer: &mut T) -> *mut u8 {
    ptr::from_mut(buffer).cast()
}
