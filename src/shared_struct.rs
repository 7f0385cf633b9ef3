//! Structs that shaders read too.

/// Declares a plain-data struct with public fields, and a test that compares their offsets with
/// those of the struct of the same name in the SPIR-V.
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
        #[test]
        #[allow(non_snake_case, reason = "the test takes the struct's name")]
        fn $name() {
            let fields = [$((stringify!($field), std::mem::offset_of!($name, $field)),)*];
            crate::render::shaders::assert_same_layout((stringify!($name), &fields));
        }
    };
}
