//! Values of the whole process that are made at their first use.

use std::ops::Deref;

use once_cell::race::OnceBox;

/// Like `LazyLock`, but no thread ever waits for another: each may make the value, and one wins.
/// With a lock, a process that forked while the value was being made would hang in its child.
pub struct Lazy<T> {
    value: OnceBox<T>,
    make: fn() -> T,
}

impl<T> Lazy<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self { value: OnceBox::new(), make }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new((self.make)()))
    }
}
