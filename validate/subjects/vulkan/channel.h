// What a Driver and its worker say to each other, and the socket that carries it. Both are the same build, so values
// travel as they lie in memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "validate/subjects/vulkan/client/job.h"
#include "validate/subjects/vulkan/driver.h"

namespace shrike::validate {

enum class DriverTask : uint8_t { kCheckProgram, kRun };

struct DriverReply {
  std::optional<Error> error;
  std::optional<Fault> fault;
  Contents contents;
  // In the reply that a worker sends when it has started.
  DriverInfo info;
  int worker_id = 0;
};

class Channel {
 public:
  using Clock = std::chrono::steady_clock;

  // Takes one end of a stream socket.
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  void set_deadline(Clock::time_point deadline) { deadline_ = deadline; }
  bool timed_out() const { return timed_out_; }

  // These return false once the other end is closed or the deadline has passed.
  bool Send(DriverTask task, const vulkan::Job& job);
  bool Send(const DriverReply& reply);
  bool Receive(DriverTask& task, vulkan::Job& job);
  bool Receive(DriverReply& reply);

 private:
  template <typename... Values>
  bool SendValues(const Values&... values);
  template <typename... Values>
  bool ReceiveValues(Values&... values);
  bool Move(bool sends, void* bytes, size_t size);

  int descriptor_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool timed_out_ = false;
};

}  // namespace shrike::validate
