//! Parses the text of an `asm` statement, in which LLVM writes the operands as `$0`, `$1` and so on.

use lanefold_llvm::Opcode;

use crate::types::PtxType;

/// Bounds the parser's recursion.
const MAX_NESTING: usize = 64;
/// Bounds `.reg .u32 r<N>`.
const MAX_NUMBERED_REGISTERS: i64 = 4096;
/// The operators of constant expressions, from those that bind least.
const OPERATORS: [&[(&str, Opcode)]; 6] = [
    &[("|", Opcode::Or)],
    &[("^", Opcode::Xor)],
    &[("&", Opcode::And)],
    &[("<<", Opcode::Shl), (">>", Opcode::AShr)],
    &[("+", Opcode::Add), ("-", Opcode::Sub)],
    &[("*", Opcode::Mul)],
];

pub enum Statement {
    OpenScope,
    CloseScope,
    Registers(PtxType, Vec<String>),
    Label(String),
    Instruction(Instruction),
}

pub struct Instruction {
    pub guard: Option<Operand>,
    /// The name with all its modifiers, such as `mul.wide.u32`.
    pub opcode: String,
    pub operands: Vec<Operand>,
}

impl Instruction {
    pub fn name(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn modifiers(&self) -> impl Iterator<Item = &str> {
        self.opcode.split('.').skip(1)
    }
}

pub enum Operand {
    /// An operand of the `asm` statement, by its number.
    Argument(usize),
    /// A register, a special register or a label.
    Name(String),
    /// `_`, which discards a result.
    Sink,
    Integer(i64),
    /// The bits of a literal such as `0f3f800000`.
    Single(u32),
    Double(f64),
    /// A register with a suffix, as in `%tid.x` and `a.b0`.
    Part(Box<Operand>, String),
    /// The opposite of a predicate, or the complement of a constant.
    Not(Box<Operand>),
    /// A constant expression, or an address with an offset. As a destination, `a|b` names two results.
    Binary(Opcode, Box<Operand>, Box<Operand>),
    Vector(Vec<Operand>),
    Address(Box<Operand>),
}

/// On failure, it returns the statement that it could not read.
pub fn parse(text: &str) -> Result<Vec<Statement>, String> {
    // Labels are local to their statement here, so they need no unique part.
    let text = without_comments(text).replace("${:uid}", "").replace("$$", "%");
    let mut parser = Parser { rest: &text, nesting: 0 };
    let mut statements = Vec::new();
    while !parser.rest.trim_start().is_empty() {
        let start = parser.rest;
        if !parser.eat(";") {
            let faulty = || start.split(';').next().unwrap_or_default().trim().replace('$', "%");
            statements.push(parser.statement().ok_or_else(faulty)?);
        }
    }
    Ok(statements)
}

fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(start) = text.find("//").into_iter().chain(text.find("/*")).min() {
        let end = if text[start..].starts_with("//") { "\n" } else { "*/" };
        kept.extend([&text[..start], " "]);
        text = text[start + 2..].split_once(end).map_or("", |(_, rest)| rest);
    }
    kept + text
}

struct Parser<'t> {
    rest: &'t str,
    nesting: usize,
}

impl<'t> Parser<'t> {
    fn statement(&mut self) -> Option<Statement> {
        if self.eat("{") {
            return Some(Statement::OpenScope);
        }
        if self.eat("}") {
            return Some(Statement::CloseScope);
        }
        if self.eat(".reg") {
            return self.registers();
        }
        let guard = if self.eat("@") { Some(self.unary()?) } else { None };
        let mut opcode = self.word()?.to_owned();
        if guard.is_none() && self.eat(":") {
            return Some(Statement::Label(opcode));
        }
        while self.eat(".") {
            opcode.extend([".", self.word()?]);
            while self.eat("::") {
                opcode.extend(["::", self.word()?]);
            }
        }
        let operands = self.list(";", Self::operand)?;
        Some(Statement::Instruction(Instruction { guard, opcode, operands }))
    }

    fn registers(&mut self) -> Option<Statement> {
        self.expect(".")?;
        let ty = PtxType::named(self.word()?)?;
        let names = self.list(";", |parser| {
            let name = parser.word()?;
            if !parser.eat("<") {
                return Some(vec![name.to_owned()]);
            }
            let count = integer(parser.word()?).filter(|&it| it <= MAX_NUMBERED_REGISTERS)?;
            parser.expect(">")?;
            Some((0..count).map(|number| format!("{name}{number}")).collect())
        })?;
        Some(Statement::Registers(ty, names.concat()))
    }

    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn operand(&mut self) -> Option<Operand> {
        if self.eat("{") {
            return self.list("}", Self::unary).map(Operand::Vector);
        }
        if self.eat("[") {
            // Textures and tensors have lists here, which no instruction of ours takes.
            let mut parts = self.nested(|parser| parser.list("]", Self::operand))?;
            let address = if parts.len() == 1 { parts.remove(0) } else { Operand::Vector(parts) };
            return Some(Operand::Address(address.into()));
        }
        self.expression(0)
    }

    fn expression(&mut self, level: usize) -> Option<Operand> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.expression(level + 1)?;
        while let Some(&(_, opcode)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            left = Operand::Binary(opcode, left.into(), self.expression(level + 1)?.into());
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Operand> {
        if self.eat("!") || self.eat("~") {
            return Some(Operand::Not(self.nested(Self::unary)?.into()));
        }
        if self.eat("-") {
            return Some(match self.nested(Self::unary)? {
                Operand::Integer(value) => Operand::Integer(value.wrapping_neg()),
                Operand::Double(value) => Operand::Double(-value),
                other => Operand::Binary(Opcode::Sub, Operand::Integer(0).into(), other.into()),
            });
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.expression(0))?;
            return self.expect(")").map(|()| inner);
        }
        if self.rest.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return self.number();
        }
        let register = match self.eat("$") {
            true => Operand::Argument(self.word()?.parse().ok()?),
            false => match self.word()? {
                "_" => Operand::Sink,
                name => Operand::Name(name.to_owned()),
            },
        };
        Some(match self.eat(".") {
            true => Operand::Part(register.into(), self.word()?.to_owned()),
            false => register,
        })
    }

    fn number(&mut self) -> Option<Operand> {
        let is_decimal = !self.rest.get(1..).is_some_and(|it| it.starts_with(char::is_alphabetic));
        let mut previous = ' ';
        let text = self.take_while(|letter| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, letter), 'e' | 'E');
            letter.is_ascii_alphanumeric()
                || letter == '.'
                || (matches!(letter, '+' | '-') && follows_exponent && is_decimal)
        });
        let text = text.to_ascii_lowercase();
        Some(if let Some(digits) = text.strip_prefix("0f") {
            Operand::Single(u32::from_str_radix(digits, 16).ok()?)
        } else if let Some(digits) = text.strip_prefix("0d") {
            Operand::Double(f64::from_bits(u64::from_str_radix(digits, 16).ok()?))
        } else {
            integer(&text).map(Operand::Integer).or(text.parse().ok().map(Operand::Double))?
        })
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.nesting += 1;
        let result = if self.nesting > MAX_NESTING { None } else { inner(self) };
        self.nesting -= 1;
        result
    }

    fn word(&mut self) -> Option<&'t str> {
        self.rest = self.rest.trim_start();
        // A statement without operands keeps the two signs of `%%laneid`.
        self.rest =
            self.rest.strip_prefix('%').filter(|it| it.starts_with('%')).unwrap_or(self.rest);
        let word = self.take_while(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '%'));
        (!word.is_empty()).then_some(word)
    }

    fn take_while(&mut self, mut accepts: impl FnMut(char) -> bool) -> &'t str {
        let end = self.rest.find(|letter| !accepts(letter)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }
}

fn integer(text: &str) -> Option<i64> {
    let text = text.trim_end_matches('u');
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, if text.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}
