// The parent's hold on a worker: it starts one, asks it, explains its end, and replaces it.
#pragma once

#include <memory>
#include <utility>

#include "validate/subjects/vulkan/channel.h"

namespace shrike::validate {

class DriverLink {
 public:
  explicit DriverLink(DriverOptions options);
  ~DriverLink();

  const DriverInfo& info() const { return info_; }
  int worker_id() const { return worker_id_; }

  // A worker's crash or hang is the reply's fault.
  DriverReply Restart();
  DriverReply Ask(DriverTask task, const vulkan::Job& job);

 private:
  class Process;

  DriverOptions options_;
  DriverInfo info_;
  int worker_id_ = 0;
  std::unique_ptr<Process> process_;
  uint32_t launches_ = 0;
};

}  // namespace shrike::validate
