// Turns LLVM's fatal errors and crashes into a status, so that they do not end the process.

#include "shim.h"

#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>
#include <mutex>
#include <new>
#include <pthread.h>

using namespace llvm;

namespace {

// Why a guarded operation was cut short, unless by a signal.
enum Cause { FatalError = -1, NoMemory = -2 };

struct Guard {
  sigjmp_buf resume;
  Sink message;
};

// A signal handler reads this on any thread. The first use of a `thread_local` may allocate.
pthread_key_t activeKey() {
  static const pthread_key_t key = [] {
    pthread_key_t key;
    pthread_key_create(&key, nullptr);
    return key;
  }();
  return key;
}

Guard *activeGuard() { return static_cast<Guard *>(pthread_getspecific(activeKey())); }

void onFatalError(void *, const char *reason, bool) {
  Guard *guard = activeGuard();
  if (!guard) {
    errs() << "LLVM failed: " << reason << "\n";
    return;
  }
  guard->message << reason;
  siglongjmp(guard->resume, FatalError);
}

void onFailedAllocation(void *, const char *, bool) {
  if (Guard *guard = activeGuard())
    siglongjmp(guard->resume, NoMemory);
  errs() << "LLVM failed: out of memory\n";
  abort();
}

// The process's own handlers are replaced only while some thread is guarded, and still get the
// signals of all other threads: virtual machines count on that. An abort is left alone, since it
// may come from within `malloc`, whose lock would stay taken.
class CrashHandlers {
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  static inline struct sigaction displaced[NSIG];
  // Another handler has replaced ours, and may pass signals on to it. To go in front of that one
  // again would close a loop.
  static inline bool mayBeChained[NSIG];
  static inline std::new_handler displacedNew;
  static inline std::mutex lock;
  static inline unsigned users = 0;

  static void onSignal(int signal, siginfo_t *info, void *context) {
    if (Guard *guard = activeGuard())
      siglongjmp(guard->resume, signal);
    const struct sigaction &theirs = displaced[signal];
    if (theirs.sa_handler == SIG_DFL) {
      sigaction(signal, &theirs, nullptr);
      raise(signal);
    } else if (theirs.sa_flags & SA_SIGINFO) {
      theirs.sa_sigaction(signal, info, context);
    } else if (theirs.sa_handler != SIG_IGN) {
      theirs.sa_handler(signal);
    }
  }

  // An exception could not pass through Rust.
  static void onNoMemory() {
    if (activeGuard())
      onFailedAllocation(nullptr, nullptr, false);
    if (!displacedNew)
      std::__throw_bad_alloc();
    displacedNew();
  }

public:
  CrashHandlers() {
    std::lock_guard held(lock);
    if (users++ > 0)
      return;
    displacedNew = std::set_new_handler(onNoMemory);
    for (int signal : signals) {
      struct sigaction ours;
      sigaction(signal, nullptr, &ours);
      if (mayBeChained[signal] && ours.sa_handler != SIG_DFL && ours.sa_handler != SIG_IGN)
        continue;
      if (ours.sa_sigaction != onSignal)
        displaced[signal] = ours;
      ours.sa_sigaction = onSignal;
      ours.sa_flags = (ours.sa_flags | SA_SIGINFO | SA_ONSTACK) & ~SA_RESETHAND;
      sigaction(signal, &ours, nullptr);
    }
  }

  ~CrashHandlers() {
    std::lock_guard held(lock);
    if (--users > 0)
      return;
    if (std::get_new_handler() == onNoMemory)
      std::set_new_handler(displacedNew);
    for (int signal : signals) {
      struct sigaction current;
      sigaction(signal, nullptr, &current);
      mayBeChained[signal] = current.sa_sigaction != onSignal;
      if (!mayBeChained[signal])
        sigaction(signal, &displaced[signal], nullptr);
    }
  }
};

// LLVM folds constants by computing them, so it must not have the host's rounding mode or traps.
class DefaultFloatingPoint {
  fenv_t before;

public:
  DefaultFloatingPoint() {
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { fesetenv(&before); }
};

// An overflow of the stack can be handled only on another stack.
class SignalStack {
  char bytes[32 << 10];
  stack_t before;

public:
  SignalStack() {
    stack_t ours{bytes, 0, sizeof bytes};
    sigaltstack(&ours, &before);
  }
  ~SignalStack() { sigaltstack(&before, nullptr); }
};

} // namespace

Status guarded(Sink message, function_ref<bool()> work) {
  Guard guard{{}, message}, *const outer = activeGuard();
  const void *const stackState = SavePrettyStackState();
  CrashHandlers handlers;
  if (int cause = sigsetjmp(guard.resume, true)) {
    pthread_setspecific(activeKey(), outer);
    RestorePrettyStackState(stackState);
    if (cause > 0)
      message << std::string("the compiler crashed: ") + strsignal(cause);
    else if (cause == NoMemory)
      message << "out of memory";
    return Status::Fatal;
  }
  pthread_setspecific(activeKey(), &guard);
  bool done = work();
  pthread_setspecific(activeKey(), outer);
  return done ? Status::Done : Status::Failed;
}

extern "C" void lf_catch_fatal_errors() {
  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(onFailedAllocation);
}

extern "C" Status lf_compile(void (*call)(void *work), void *work, Sink message) {
  DefaultFloatingPoint arithmetic;
  SignalStack stack;
  return guarded(message, [&] {
    call(work);
    return true;
  });
}

extern "C" bool lf_is_guarded() { return activeGuard(); }

extern "C" void lf_abandon_for_lack_of_memory() { onFailedAllocation(nullptr, nullptr, false); }
