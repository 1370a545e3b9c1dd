//! Turns the processor's faults in a kernel into the end of its [fiber](super::fiber), and leaves all others to the
//! host program.

#![allow(unsafe_code, reason = "this is the border to the system's signals")]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use corosensei::stack::{DefaultStack, Stack};
use corosensei::trap::TrapHandlerRegs;
use libc::{SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, siginfo_t, ucontext_t};

use super::fiber;

const SIGNALS: [c_int; 5] = [SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE];
/// A fault this near the stack pointer is one of the stack. Large frames are probed page by page.
const STACK_REACH: usize = 64 << 10;
/// The host's own handlers run there too.
const HANDLER_STACK_BYTES: usize = 256 << 10;

/// The host's action for each of the signals.
static DISPLACED: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

/// What the processor has refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    /// Of an address that it does not accept at all, nothing is known.
    Access(Option<usize>),
    StackOverflow,
    Trap,
}

/// From now on, a fault of the processor in a kernel is an error of its launch.
pub fn contain_faults() {
    let mut is_first = false;
    // SAFETY: the structures are plain data, and the handler calls only what is allowed in one.
    unsafe {
        DISPLACED.get_or_init(|| {
            is_first = true;
            SIGNALS.map(|number| {
                let mut action = mem::zeroed();
                libc::sigaction(number, ptr::null(), &mut action);
                action
            })
        });
        let displaced = DISPLACED.get().filter(|_| is_first).into_iter().flatten();
        for (number, &(mut action)) in SIGNALS.into_iter().zip(displaced) {
            action.sa_sigaction = (on_signal as *const ()).addr();
            action.sa_flags |= libc::SA_SIGINFO | libc::SA_ONSTACK;
            action.sa_flags &= !libc::SA_RESETHAND;
            libc::sigaction(number, &action, ptr::null_mut());
        }
    }
}

/// Whether faults are contained. If so, this thread is made ready for one.
pub(super) fn prepare_for_faults() -> bool {
    thread_local! {
        static STACK: Option<HandlerStack> = HandlerStack::install();
    }
    DISPLACED.get().inspect(|_| _ = STACK.try_with(|_| ())).is_some()
}

/// An overflow of the stack can be handled only on another.
struct HandlerStack(DefaultStack);

impl HandlerStack {
    /// A thread that has one keeps that.
    fn install() -> Option<HandlerStack> {
        if HandlerStack::current().ss_flags & libc::SS_DISABLE == 0 {
            return None;
        }
        let stack = HandlerStack(DefaultStack::new(HANDLER_STACK_BYTES).ok()?);
        let ours =
            libc::stack_t { ss_sp: stack.start(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
        // SAFETY: the memory stays until the stack is disabled.
        unsafe { libc::sigaltstack(&ours, ptr::null_mut()) };
        Some(stack)
    }

    fn start(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0.base().get() - HANDLER_STACK_BYTES)
    }

    fn current() -> libc::stack_t {
        let mut stack = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
        // SAFETY: it only answers a question.
        unsafe { libc::sigaltstack(ptr::null(), &mut stack) };
        stack
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        let current = HandlerStack::current();
        if current.ss_sp == self.start() {
            let none = libc::stack_t { ss_flags: libc::SS_DISABLE, ..current };
            // SAFETY: handlers then run on the thread's own stack.
            unsafe { libc::sigaltstack(&none, ptr::null_mut()) };
        }
    }
}

extern "C" fn on_signal(number: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes valid structures.
    unsafe {
        let (code, address) = ((*info).si_code, (*info).si_addr().addr());
        let stack_pointer = stack_pointer(&*context.cast());
        let signal = match number {
            SIGSEGV | SIGBUS if code == libc::SI_KERNEL => Signal::Access(None),
            SIGSEGV if address.abs_diff(stack_pointer) < STACK_REACH => Signal::StackOverflow,
            SIGSEGV | SIGBUS => Signal::Access(Some(address)),
            _ => Signal::Trap,
        };
        let was_sent = code <= 0;
        match if was_sent { None } else { fiber::interrupt(stack_pointer, signal) } {
            Some(registers) => set_registers(&mut *context.cast(), registers),
            None => pass_on(number, info, context, was_sent),
        }
    }
}

/// Does what would have happened without our handler.
///
/// # Safety
/// The arguments must be those of a handler.
unsafe fn pass_on(number: c_int, info: *mut siginfo_t, context: *mut c_void, was_sent: bool) {
    type Detailed = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
    let mut actions = SIGNALS.into_iter().zip(DISPLACED.get().into_iter().flatten());
    let Some((_, action)) = actions.find(|&(each, _)| each == number) else { return };
    let (handler, flags) = (action.sa_sigaction, action.sa_flags);
    // SAFETY: the flags tell the type of the host's handler.
    unsafe {
        if flags & libc::SA_RESETHAND != 0 {
            libc::signal(number, libc::SIG_DFL);
        }
        match handler {
            libc::SIG_IGN if was_sent => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(number, libc::SIG_DFL);
                libc::raise(number);
            }
            _ if flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Detailed>(handler)(number, info, context)
            }
            _ => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(number),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn stack_pointer(context: &ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize
}

#[cfg(target_arch = "x86_64")]
fn set_registers(context: &mut ucontext_t, registers: TrapHandlerRegs) {
    use libc::{REG_RBP, REG_RDI, REG_RIP, REG_RSI, REG_RSP};
    let TrapHandlerRegs { rip, rsp, rbp, rdi, rsi } = registers;
    for (index, value) in
        [(REG_RIP, rip), (REG_RSP, rsp), (REG_RBP, rbp), (REG_RDI, rdi), (REG_RSI, rsi)]
    {
        context.uc_mcontext.gregs[index as usize] = value as i64;
    }
}

#[cfg(target_arch = "aarch64")]
fn stack_pointer(context: &ucontext_t) -> usize {
    context.uc_mcontext.sp as usize
}

#[cfg(target_arch = "aarch64")]
fn set_registers(context: &mut ucontext_t, registers: TrapHandlerRegs) {
    let (TrapHandlerRegs { pc, sp, x0, x1, x29, lr }, state) =
        (registers, &mut context.uc_mcontext);
    (state.pc, state.sp) = (pc, sp);
    (state.regs[0], state.regs[1], state.regs[29], state.regs[30]) = (x0, x1, x29, lr);
}
