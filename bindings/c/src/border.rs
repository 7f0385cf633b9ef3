//! What crosses from C and back: pointers, errors, and no panic.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use orogen::ErrorKind;

/// After any but `OROGEN_STATUS_OK`, `orogen_last_error` says what went wrong.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum OrogenStatus {
    Ok = 0,
    /// An argument is null or out of range, or the call came at the wrong time.
    Setting = 1,
    /// A file cannot be read or written, or is damaged.
    Data = 2,
    /// Vulkan failed, or the device lacks something.
    Device = 3,
    /// A fault in Orogen. Free the objects that the call was given.
    Bug = 4,
}

pub struct Failure(OrogenStatus, String);

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<orogen::Error> for Failure {
    fn from(error: orogen::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Data => OrogenStatus::Data,
            ErrorKind::Device => OrogenStatus::Device,
            _ => OrogenStatus::Setting,
        };
        Self(status, error.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// The message of this thread's last failure, in UTF-8. It is valid until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn orogen_last_error() -> *const c_char {
    LAST_ERROR.try_with(|it| it.borrow().as_ptr()).unwrap_or(c"this thread is ending".as_ptr())
}

pub fn refusal(message: impl Into<String>) -> Failure {
    Failure(OrogenStatus::Setting, message.into())
}

pub fn guarded(call: impl FnOnce() -> Outcome) -> OrogenStatus {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure(OrogenStatus::Bug, format!("a fault in Orogen: {}", text.unwrap_or("unknown"))))
    });
    let Err(Failure(status, message)) = outcome else { return OrogenStatus::Ok };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // A destructor may call in after the thread's own storage has gone.
    _ = LAST_ERROR.try_with(|it| it.replace(message));
    status
}

pub fn given<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| refusal(format!("{name} is null")))
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    let text = unsafe { CStr::from_ptr(given((!pointer.is_null()).then_some(pointer), name)?) };
    text.to_str().map_err(|_| refusal(format!("{name} is not UTF-8")))
}

pub unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    let is_sound = !pointer.is_null() && count <= isize::MAX as usize / size_of::<T>();
    given(is_sound.then(|| unsafe { std::slice::from_raw_parts(pointer, count) }), name)
}

pub unsafe fn array<T: Copy, const N: usize>(pointer: *const T, name: &str) -> Outcome<[T; N]> {
    given(unsafe { pointer.cast::<[T; N]>().as_ref() }, name).copied()
}

/// Writes to memory that may not have been initialised.
pub unsafe fn give<T>(pointer: *mut T, values: impl IntoIterator<Item = T>) -> Outcome {
    values.into_iter().enumerate().try_for_each(|(index, value)| {
        given(
            (!pointer.is_null()).then(|| unsafe { pointer.add(index).write(value) }),
            "the output",
        )
    })
}

pub unsafe fn give_new<T>(pointer: *mut *mut T, value: T) -> Outcome {
    given(
        (!pointer.is_null()).then(|| unsafe { pointer.write(Box::into_raw(Box::new(value))) }),
        "the output",
    )
}

pub unsafe fn free<T>(pointer: *mut T) {
    guarded(|| {
        drop((!pointer.is_null()).then(|| unsafe { Box::from_raw(pointer) }));
        Ok(())
    });
}

#[test]
fn a_panic_becomes_a_status() {
    assert!(matches!(guarded(|| panic!("lost {}", 3)), OrogenStatus::Bug));
    assert_eq!(unsafe { CStr::from_ptr(orogen_last_error()) }, c"a fault in Orogen: lost 3");
}
