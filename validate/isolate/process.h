// Child processes, for work that may crash or hang.
#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "validate/finding/finding.h"

namespace shrike::validate {

void WriteAll(int descriptor, std::string_view text);

// A file without a name, which a child inherits and its parent can still read when the child is dead.
class SharedFile {
 public:
  SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  int descriptor() const { return descriptor_; }
  void Append(std::string_view text) const { WriteAll(descriptor_, text); }
  void Clear() const;
  std::string Read(size_t from = 0) const;

 private:
  int descriptor_;
};

// The stage that a process is in. It holds no pointers, so that it can lie in memory shared with another process.
class StageNote {
 public:
  void Set(std::string_view stage);
  std::string Get() const;

 private:
  std::array<char, 64> name_ = {};
};

// Maps `size` bytes of a SharedFile, which start as zeros, into this process. The mapping is shared.
void* MapShared(int descriptor, size_t size);
void Unmap(void* memory, size_t size);

// A T that children see too. All zeros must be a valid T.
template <typename T>
class Shared {
 public:
  Shared() : value_(static_cast<T*>(MapShared(file_.descriptor(), sizeof(T)))) {}
  ~Shared() { Unmap(value_, sizeof(T)); }

  T* operator->() const { return value_; }
  T& operator*() const { return *value_; }
  // For a child that runs another program to give to MapShared.
  int descriptor() const { return file_.descriptor(); }

 private:
  SharedFile file_;
  T* value_;
};

// A forked process. Its standard error goes to a log. It dies with its parent, and when this object is destroyed.
class Child {
 public:
  // The child exits when `work` returns.
  explicit Child(const std::function<void()>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Whether it has ended. With `wait`, always true.
  bool Ended(bool wait = false);
  // Waits for its end, but no longer than this by the clock.
  bool EndsWithin(double seconds);
  void Signal(int signal) const;
  pid_t pid() const { return pid_; }
  // Once it has ended: the status that it exited with, or nothing if a signal ended it.
  std::optional<int> exit_status() const;
  std::string log() const { return log_.Read(); }
  // Once it has ended: nothing if all went well, else its crash or hang, blamed on `stage`.
  std::optional<Finding> Failure(std::string_view stage) const;

 private:
  SharedFile log_;
  pid_t pid_;
  std::optional<int> status_;
};

// For a child: it ends as a hang after this much more processor time.
void SetDeadline(double seconds);

// Sleeps until some child of this process has ended.
void WaitForAnyChild();

}  // namespace shrike::validate
