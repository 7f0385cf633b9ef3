//! Structs that shaders read too.

/// Declares a plain-data struct with public fields. Under test it also lists their offsets, to be
/// compared with the struct of the same name in the SPIR-V.
macro_rules! shared_struct {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$field_attribute:meta])* $field:ident: $kind:ty,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name { $($(#[$field_attribute])* pub $field: $kind,)* }

        #[cfg(test)]
        impl $name {
            pub const OFFSETS: (&str, &[(&str, usize)]) = (
                stringify!($name),
                &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*],
            );
        }
    };
}
