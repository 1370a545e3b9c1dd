// Turns LLVM's fatal errors and crashes into a status, so that they do not end the process.

#include "shim.h"

#include <array>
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
  siglongjmp(guard->resume, -1);
}

// The process's own handlers are replaced only while some thread is guarded, and still get the
// signals of all other threads: virtual machines count on that. An abort is left alone, since it
// may come from within `malloc`, whose lock would stay taken.
class CrashHandlers {
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  static inline struct sigaction displaced[NSIG];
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
      report_bad_alloc_error("out of memory");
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
      if (current.sa_sigaction == onSignal)
        sigaction(signal, &displaced[signal], nullptr);
    }
  }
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
    return Status::Fatal;
  }
  pthread_setspecific(activeKey(), &guard);
  bool done = work();
  pthread_setspecific(activeKey(), outer);
  return done ? Status::Done : Status::Failed;
}

extern "C" void lf_catch_fatal_errors() {
  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(onFatalError);
}
