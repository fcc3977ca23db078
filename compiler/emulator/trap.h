// Stopping a run at a fault.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "runtime/device/case.h"

namespace shrike::emulator {

struct Check {
  Fault::Kind kind;
  std::string_view name;
};

inline constexpr Check kInvalidKernel = {Fault::Kind::kIllegal, "invalid kernel"};
inline constexpr Check kRegisterOutOfRange = {Fault::Kind::kIllegal, "register out of range"};
inline constexpr Check kMissingWait = {Fault::Kind::kIllegal, "missing wait"};
inline constexpr Check kStoreNotWaitedFor = {Fault::Kind::kIllegal, "store not waited for"};
inline constexpr Check kPoisonedAddress = {Fault::Kind::kIllegal, "poisoned address"};
inline constexpr Check kPoisonedBranch = {Fault::Kind::kIllegal, "poisoned branch"};
inline constexpr Check kOutOfBounds = {Fault::Kind::kOutOfBounds, "out of bounds"};
inline constexpr Check kReadOnlyMemory = {Fault::Kind::kIllegal, "read-only memory"};
inline constexpr Check kMisalignedAccess = {Fault::Kind::kIllegal, "misaligned access"};
inline constexpr Check kBadDescriptor = {Fault::Kind::kOutOfBounds, "bad descriptor"};
inline constexpr Check kRanOffTheCode = {Fault::Kind::kIllegal, "ran off the code"};
inline constexpr Check kBadMessage = {Fault::Kind::kIllegal, "bad message"};
inline constexpr Check kBarrierCannotComplete = {Fault::Kind::kHang, "barrier cannot complete"};
inline constexpr Check kOutOfFuel = {Fault::Kind::kHang, "out of fuel"};

// Carries a fault to Emulator, which catches it.
struct Trapped {
  Fault fault;
};

[[noreturn]] void ThrowTrapped(const Check& check, fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void Trap(const Check& check, fmt::format_string<Args...> format, Args&&... args) {
  ThrowTrapped(check, format.str, fmt::make_format_args(args...));
}

}  // namespace shrike::emulator
