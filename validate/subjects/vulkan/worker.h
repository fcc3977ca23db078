// The process that holds the driver.
#pragma once

#include <string_view>

#include "validate/isolate/process.h"
#include "validate/subjects/vulkan/channel.h"

namespace shrike::validate {

// What a worker leaves in memory that it shares with its parent. All zeros are valid.
struct WorkerNotes {
  // "starting", "preparing", "compiling" or "running".
  StageNote activity;
  // After a crash: its signal, the library and any function that it was in, and its offset in that library.
  int signal;
  StageNote library;
  StageNote function;
  size_t offset;
};

// Opens the device and says so, then replies to each request until the channel closes.
void ServeDriver(std::string_view device_name, Channel& channel, WorkerNotes& notes);

}  // namespace shrike::validate
