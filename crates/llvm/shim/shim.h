// Shared by the shim, which supplies what LLVM's C API lacks. `src/ffi.rs` declares its functions.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

// A Rust `&str` or `&[u8]`.
struct Text {
  const char *data;
  size_t size;
  operator llvm::StringRef() const { return {data, size}; }
};

// Appends to a Rust `Vec<u8>`.
struct Sink {
  void *buffer;
  void (*append)(void *buffer, const char *data, size_t size);
  void operator<<(llvm::StringRef text) const { append(buffer, text.data(), text.size()); }
};

enum class Status : int { Done, Failed, Fatal };

// Runs `work`, and returns from a fatal error or a crash within it. That skips destructors and
// leaves the IR half changed, so after `Fatal` the caller must leak the context.
Status guarded(Sink message, llvm::function_ref<bool()> work);
