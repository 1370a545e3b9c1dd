//! The attribute that makes C entry points of `lanefold-cudart`'s safe functions. Internal to lanefold.

use proc_macro::TokenStream;
use proc_macro2::TokenTree;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{FnArg, ItemFn, Meta, ReturnType, Token, Type, parse_macro_input};

/// What the name of a function's twin for per-thread default streams ends in.
const PER_THREAD_SUFFIX: &str = "_ptsz";

/// Exports a function under some names.
///
/// ```text
/// #[entry(Memset)]
/// fn memset(target: Address, value: i32, size: usize, stream: DefaultStream) -> Result
///
/// extern "C" fn cudaMemset(target: *mut c_void, value: i32, size: usize) -> i32    // and hipMemset
/// extern "C" fn cudaMemset_ptsz(target: *mut c_void, value: i32, size: usize) -> i32
/// ```
///
/// A name with a capital gets both prefixes, and any other is taken as it is. A function that takes a stream gets a twin
/// of each, whose null stream is the thread's own. With `despite_fault`, it is called after a kernel has failed too.
/// `name = Type` exports an instance of a generic function. The traits `FromC` and `Reply` convert the parameters and the result.
#[proc_macro_attribute]
pub fn entry(words: TokenStream, function: TokenStream) -> TokenStream {
    let words = parse_macro_input!(words with Punctuated::<Meta, Token![,]>::parse_terminated);
    let function = parse_macro_input!(function as ItemFn);
    let (flags, names): (Vec<_>, Vec<_>) =
        words.iter().partition(|word| word.path().is_ident("despite_fault"));
    let types = Vec::from_iter(function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(&*parameter.ty),
        FnArg::Receiver(_) => None,
    }));
    let result = match &function.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => result.to_token_stream(),
    };
    let (callee, despite_fault) = (&function.sig.ident, !flags.is_empty());
    let values = Vec::from_iter((0..types.len()).map(|index| format_ident!("argument_{index}")));

    let shim = |(symbol, name): (String, &Meta)| {
        let instance = name.require_name_value().ok().map(|pair| &pair.value);
        let instance = instance.map(|argument| quote!(::<#argument>));
        let dialect = if symbol.starts_with("hip") { quote!(Hip) } else { quote!(Cuda) };
        let is_per_thread = symbol.ends_with(PER_THREAD_SUFFIX);
        quote! {
            #[allow(unsafe_code, improper_ctypes_definitions, clippy::too_many_arguments, unused)]
            const _: () = {
                use crate::boundary::{Caller, Dialect, FromC, Reply};

                #[unsafe(export_name = #symbol)]
                unsafe extern "C" fn shim(#(#values: <#types as FromC>::C),*) -> <#result as Reply>::C {
                    let caller = Caller { dialect: Dialect::#dialect, is_per_thread: #is_per_thread };
                    // SAFETY: these are the call's arguments.
                    let call = || Ok(#callee #instance(#(unsafe { <#types as FromC>::from_c(#values, caller) }?),*));
                    <#result as Reply>::of(#despite_fault, call)
                }
            };
        }
    };
    let has_twin = types.iter().copied().any(is_stream);
    let shims = names.into_iter().flat_map(|name| {
        let symbols = symbols(&name.path().to_token_stream().to_string(), has_twin);
        symbols.into_iter().map(move |symbol| (symbol, name))
    });
    let shims = shims.map(shim);
    quote!(#function #(#shims)*).into()
}

fn symbols(name: &str, has_twin: bool) -> Vec<String> {
    let prefixes = if name.starts_with(char::is_uppercase) { &["cuda", "hip"][..] } else { &[""] };
    let suffixes = if has_twin { &["", PER_THREAD_SUFFIX][..] } else { &[""] };
    let with = |prefix| suffixes.iter().map(move |suffix| format!("{prefix}{name}{suffix}"));
    prefixes.iter().flat_map(with).collect()
}

fn is_stream(parameter: &Type) -> bool {
    let names_one =
        |token| matches!(token, TokenTree::Ident(it) if it == "Stream" || it == "DefaultStream");
    parameter.to_token_stream().into_iter().any(names_one)
}
