//! Mangles the names of SPIR-V's built-ins by the types that IR has for their parameters.

use lanefold_llvm::{Type, TypeKind};

/// The symbol of a function. Pointers are opaque, so each is spelled as a pointer to `void`.
pub fn mangle(name: &str, parameters: &[Type]) -> String {
    let mut seen = Substitutions::default();
    let codes: String = parameters.iter().map(|&ty| code(ty, &mut seen)).collect();
    lanefold_ir::mangling::join(name, &codes)
}

fn code(ty: Type, seen: &mut Substitutions) -> String {
    match ty.kind() {
        TypeKind::Int(1) => "b".into(),
        TypeKind::Int(8) => "c".into(),
        TypeKind::Int(16) => "s".into(),
        TypeKind::Int(32) => "i".into(),
        TypeKind::Int(64) => "l".into(),
        TypeKind::Pointer(0) => seen.abbreviate("Pv".into()),
        TypeKind::Pointer(space) => {
            let pointee = format!("U{}v", source_name(&format!("AS{space}")));
            // The qualified pointee takes a number of its own.
            seen.abbreviate(pointee.clone());
            seen.abbreviate(format!("P{pointee}"))
        }
        _ => {
            let text = ty.to_string();
            let name = text.split(" = ").next().unwrap_or_default();
            let words =
                name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
            let words: Vec<_> = ["type"].into_iter().chain(words).collect();
            seen.abbreviate(source_name(&words.join("_")))
        }
    }
}

fn source_name(name: &str) -> String {
    format!("{}{name}", name.len())
}

/// The components so far. A repeat is written as a reference to the first.
#[derive(Default)]
struct Substitutions(Vec<String>);

impl Substitutions {
    fn abbreviate(&mut self, component: String) -> String {
        let Some(index) = self.0.iter().position(|earlier| *earlier == component) else {
            self.0.push(component.clone());
            return component;
        };
        // The first is `S_`, and the next 36 have one digit. Later ones may be spelled out.
        match index.checked_sub(1).map(|number| char::from_digit(number as u32, 36)) {
            None => "S_".into(),
            Some(Some(digit)) => format!("S{}_", digit.to_ascii_uppercase()),
            Some(None) => component,
        }
    }
}

#[cfg(test)]
mod tests {
    use lanefold_llvm::Module;

    use super::*;

    #[test]
    fn repeated_types_are_substituted() {
        let module = Module::new("");
        let (private, generic) = (module.pointer_type(0), module.pointer_type(4));
        let types = [private, module.int_type(32), generic, generic, private];
        assert_eq!(mangle("f", &types), "_Z1fPviPU3AS4vS1_S_");
    }
}
