//! The `ops!` macro.

/// Declares a family of ops: for each, an [`OpDef`](crate::OpDef) and a typed view.
///
/// ```
/// use spirel_ir::prelude::*;
///
/// ops! {
///     family EXAMPLES;
///
///     shape {
///         operands { base: MEMREF, indices: [INDEX], mask: (BOOL?) }
///         props { cache_level = "cacheLevel": prop::I32 }
///         options { alignment: Option<prop::I64> }
///         results { result: ANY }
///         with {
///             types: &[Derived("result", "base", ELEMENT)],
///             syntax: "$base `[` $indices `]` (`if` $mask^)? attr-dict `:` type($base)",
///         }
///     }
///     /// Reads an element.
///     op Read = "example.read" { reads: "base" }
///     /// Reads an element that nothing ever writes.
///     op Peek = "example.peek" { traits: [NoEffect] }
/// }
/// ```
///
/// A shape holds for the ops after it. Its sections are optional and come in this order:
/// `operands`, `props`, `options`, `results`, `regions`, `successors`, `with`. In a group, `C` is
/// one member, `[C]` any number and `(C?)` at most one. `with` and an op's own braces call the
/// setters of `OpDef`.
///
/// The view `Read(op)` has a method for each group and property, and these:
/// - `Read::KIND` for `match`, and `Read::DEF`;
/// - `Read::build(b, result types, operands, props, successors)`, which returns the result if
///   there is just one, and else the op;
/// - `Read::PROPS.alignment`, a key for `Builder::set` and `OpState::set`. Options are the
///   properties that `build` does not take.
#[macro_export]
macro_rules! ops {
    (
        family $family:ident;
        $(shape $shape:tt $($(#[doc = $doc:literal])+ op $view:ident = $name:literal $own:tt)+)+
    ) => {
        $($($crate::ops!(@op $view $name [$($doc)+] $shape $own);)+)+

        pub static $family: &[($crate::OpKind, &$crate::LazyDef)] = &[$($(($view::KIND, $view::DEF),)+)+];
    };

    (@op $view:ident $name:literal $doc:tt $shape:tt ;) => {
        $crate::ops!(@op $view $name $doc $shape {});
    };
    (
        @op $view:ident $name:literal $doc:tt {
            $(operands { $($operands:tt)* })?
            $(props { $($props:tt)* })?
            $(options { $($options:tt)* })?
            $(results { $($results:tt)* })?
            $(regions { $($regions:tt)* })?
            $(successors { $($successors:tt)* })?
            $(with { $($with:tt)* })?
        } $own:tt
    ) => {
        $crate::ops!(@define $view $name $doc
            { $($($operands)*)? } { $($($props)*)? } { $($($options)*)? } { $($($results)*)? }
            { $($($regions)*)? } { $($($successors)*)? } { $($($with)*)? } $own);
    };
    (
        @define $view:ident $name:literal [$($doc:literal)+]
        { $($operand:ident: $operand_spec:tt),* $(,)? }
        { $($prop:ident $(= $prop_name:literal)?: $prop_type:ty),* $(,)? }
        { $($option:ident $(= $option_name:literal)?: $option_type:ty),* $(,)? }
        { $($result:ident: $result_spec:tt),* $(,)? }
        { $($region:ident: $region_spec:tt),* $(,)? }
        { $($successor:ident: $successor_spec:tt),* $(,)? }
        { $($shared_key:ident: $shared_value:expr),* $(,)? }
        { $($key:ident: $value:expr),* $(,)? }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy)]
        pub struct $view<'a>(pub $crate::OpRef<'a>);

        #[allow(dead_code, non_camel_case_types, unused, clippy::too_many_arguments)]
        #[allow(clippy::enum_variant_names, clippy::wrong_self_convention)]
        const _: () = {
            use $crate::def::group::Members as _Members;
            use $crate::def::prop::{Prop as _Prop, PropDef as _PropDef, PropType as _PropType};

            enum _Operand { $($operand),* }
            enum _Property { $($prop,)* $($option),* }
            enum _Result { $($result),* }
            enum _Region { $($region),* }
            enum _Successor { $($successor),* }
            pub struct _Props { $(pub $prop: _Prop<$prop_type>,)* $(pub $option: _Prop<$option_type>),* }

            const fn _declare(def: &mut $crate::OpDef) {
                def.operands(const { &[$($crate::ops!(@slot $operand $operand_spec)),*] })
                    .results(const { &[$($crate::ops!(@slot $result $result_spec)),*] })
                    .regions(const { &[$($crate::ops!(@slot $region $region_spec)),*] })
                    .successors(const { &[$($crate::ops!(@slot $successor $successor_spec)),*] })
                    .props(const { &[
                        $(_PropDef::new::<$prop_type>(&[stringify!($prop) $(, $prop_name)?]),)*
                        $(_PropDef::new::<$option_type>(&[stringify!($option) $(, $option_name)?]),)*
                    ] })
                    $(.$shared_key(const { $shared_value }))*
                    $(.$key(const { $value }))*;
            }
            // So that a faulty declaration does not compile.
            const _: $crate::OpDef = {
                let mut def = $crate::OpDef::new($name, "");
                _declare(&mut def);
                def
            };
            static _DEF: $crate::LazyDef =
                $crate::LazyDef::new(|| $crate::OpDef::keep($name, concat!($($doc),+), _declare));

            impl<'a> $view<'a> {
                pub const KIND: $crate::OpKind = $crate::OpKind::of($name);
                pub const DEF: &'static $crate::LazyDef = &_DEF;
                pub const PROPS: _Props = _Props {
                    $($prop: _Prop::at(_Property::$prop as usize),)*
                    $($option: _Prop::at(_Property::$option as usize),)*
                };

                $(#[inline] pub fn $operand(self) -> $crate::ops!(@group $operand_spec $crate::Value, &'a [$crate::Value]) {
                    $crate::ops!(@pick $operand_spec self.0.operand_group(_Operand::$operand as usize), iter().copied())
                })*
                $(#[inline] pub fn $result(self) -> $crate::ops!(@group $result_spec $crate::Value, $crate::ValueRange) {
                    $crate::ops!(@pick $result_spec self.0.result_group(_Result::$result as usize), into_iter())
                })*
                $(#[inline] pub fn $region(self) -> $crate::ops!(@group $region_spec $crate::RegionRef<'a>, impl ExactSizeIterator<Item = $crate::RegionRef<'a>>) {
                    $crate::ops!(@pick $region_spec self.0.regions().skip(_Region::$region as usize), into_iter())
                })*
                $(#[inline] pub fn $successor(self) -> $crate::ops!(@group $successor_spec $crate::Block, &'a [$crate::Block]) {
                    $crate::ops!(@pick $successor_spec &self.0.successors()[_Successor::$successor as usize..], iter().copied())
                })*
                $(#[inline] pub fn $prop(self) -> <$prop_type as _PropType>::Value<'a> {
                    self.0.get(Self::PROPS.$prop)
                })*
                $(#[inline] pub fn $option(self) -> <$option_type as _PropType>::Value<'a> {
                    self.0.get(Self::PROPS.$option)
                })*

                #[inline]
                pub fn build(
                    builder: &mut $crate::Builder,
                    $($result: $crate::ops!(@group $result_spec $crate::Type, &[$crate::Type]),)*
                    $($operand: $crate::ops!(@group $operand_spec $crate::Value, &[$crate::Value]),)*
                    $($prop: <$prop_type as _PropType>::Value<'_>,)*
                    $($successor: $crate::ops!(@group $successor_spec $crate::Block, &[$crate::Block]),)*
                ) -> $crate::ops!(@built_type $($result_spec)*) {
                    let parts = $crate::OpParts {
                        results: &[$(_Members::<$crate::Type>::as_list(&$result)),*],
                        operands: &[$(_Members::<$crate::Value>::as_list(&$operand)),*],
                        props: &[$(<$prop_type as _PropType>::encode(builder.cx, $prop)),*],
                        successors: &[$(_Members::<$crate::Block>::as_list(&$successor)),*],
                    };
                    let op = builder.compose(&_DEF, &parts);
                    $crate::ops!(@built builder op $($result_spec)*)
                }
            }

            impl<'a> $crate::View<'a> for $view<'a> {
                const KIND: $crate::OpKind = $crate::OpKind::of($name);

                #[inline]
                fn wrap(op: $crate::OpRef<'a>) -> Self {
                    Self(op)
                }
            }

            impl<'a> ::std::ops::Deref for $view<'a> {
                type Target = $crate::OpRef<'a>;

                #[inline]
                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }
        };
    };

    (@slot $name:ident [$constraint:ident]) => { $crate::ops!(@slot $name $constraint Variadic) };
    (@slot $name:ident ($constraint:ident ?)) => { $crate::ops!(@slot $name $constraint Optional) };
    (@slot $name:ident $constraint:ident) => { $crate::ops!(@slot $name $constraint One) };
    (@slot $name:ident $constraint:ident $arity:ident) => {
        $crate::def::Slot {
            name: stringify!($name),
            arity: $crate::def::Arity::$arity,
            constraint: &$constraint,
        }
    };

    (@group [$constraint:ident] $one:ty, $many:ty) => { $many };
    (@group ($constraint:ident ?) $one:ty, $many:ty) => { Option<$one> };
    (@group $constraint:ident $one:ty, $many:ty) => { $one };

    (@pick [$constraint:ident] $members:expr, $($iterate:tt)+) => { $members };
    (@pick ($constraint:ident ?) $members:expr, $($iterate:tt)+) => { $members.$($iterate)+.next() };
    (@pick $constraint:ident $members:expr, $($iterate:tt)+) => {
        $members.$($iterate)+.next().expect("the op is well formed")
    };

    (@built_type $constraint:ident) => { $crate::Value };
    (@built_type $($results:tt)*) => { $crate::Op };
    (@built $builder:ident $op:ident $constraint:ident) => { $builder.op($op).result(0) };
    (@built $builder:ident $op:ident $($results:tt)*) => { $op };
}
