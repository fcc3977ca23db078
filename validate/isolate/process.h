// Child processes, and the memory that they share with their parent.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shrike::validate {

// Seconds on a clock that only runs forward.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// An open file, which closes with this object.
class FileDescriptor {
 public:
  // `number` is the result of the system call `call`, which fails only when the machine runs out of something.
  FileDescriptor(int64_t number, const char* call);
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor() { Close(); }

  void Close();
  // Negative once it is closed.
  int get() const { return number_; }

 private:
  int number_;
};

// A file without a name, which a child inherits and its parent can still read when the child is dead.
class SharedFile : public FileDescriptor {
 public:
  SharedFile();
  explicit SharedFile(int inherited) : FileDescriptor(inherited, "open") {}

  void Replace(std::string_view text) const;
  std::string Read() const;
  // Makes it `size` bytes long, with zeros at the end, and maps it for all who hold it.
  std::shared_ptr<void> Map(size_t size) const;
};

// A T that children see too. All zeros must be a valid T.
template <typename T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(int inherited) : file_(inherited) {}

  T* operator->() const { return static_cast<T*>(value_.get()); }
  T& operator*() const { return *operator->(); }
  const SharedFile& file() const { return file_; }

 private:
  SharedFile file_;
  std::shared_ptr<void> value_ = file_.Map(sizeof(T));
};

// A forked process, in a process group of its own, so that Ctrl-C is for its parent alone. It ends when its parent
// does, and when this object is destroyed. Its standard error goes to a log, which keeps the start and the end.
class Process {
 public:
  // The child exits when `body` returns.
  explicit Process(const std::function<void()>& body);
  ~Process() { Stop(); }

  // Whether it has ended. This also reads what it has printed, without which it would block.
  bool Ended();
  // These become readable when it prints or ends.
  std::vector<int> descriptors() const { return {output_.get(), end_->get()}; }
  void Signal(int signal) const;
  // Sends SIGTERM, and SIGKILL if that does not end it soon.
  void Stop();

  pid_t pid() const { return pid_; }
  // False in a later child of the same parent, which has only a copy of this object.
  bool mine() const;
  // Once it has ended: the signal that ended it, or 0 and its exit status.
  int signal() const;
  int exit_status() const;
  bool failed() const { return status_ != 0; }
  std::string& log() { return log_; }

 private:
  Process(const std::function<void()>& body, std::array<int, 2> pipe);

  FileDescriptor output_;
  pid_t parent_;
  pid_t pid_ = 0;
  std::optional<FileDescriptor> end_;
  std::optional<int> status_;
  std::string log_;
};

// Sleeps until one of the descriptors is readable, or for this long.
void WaitForAny(std::span<const int> descriptors, double seconds);

// Replaces this process with a program. `command` starts with its path.
[[noreturn]] void Execute(std::vector<std::string> command);

}  // namespace shrike::validate
