// What the harness reports when the compiler is at fault.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace shrike::validate {

enum class FindingKind : uint8_t { kCrash, kInvalidIr, kRoundTrip, kBrokenContract, kWrongResult, kHang };

// As they stand in signatures and JSON.
inline constexpr auto kKindNames =
    std::to_array<std::string_view>({"crash", "invalid_ir", "round_trip", "broken_contract", "wrong_result", "hang"});
constexpr std::string_view KindName(FindingKind kind) { return kKindNames[static_cast<size_t>(kind)]; }

// The stages that are not passes. Those of the back end have their own names.
namespace stage {
// Reading the input, with SPIRV-Tools or glslang.
inline constexpr std::string_view kLoad = "load";
inline constexpr std::string_view kOracle = "oracle";
inline constexpr std::string_view kFrontEnd = "front_end";
inline constexpr std::string_view kIrReader = "ir_reader";
inline constexpr std::string_view kValidator = "validator";
inline constexpr std::string_view kClone = "clone";
inline constexpr std::string_view kSweep = "sweep";
inline constexpr std::string_view kSerialize = "serialize";
inline constexpr std::string_view kPrint = "print";
// The gfx10 back end as a whole, when nothing pins a wrong result on one of its stages.
inline constexpr std::string_view kBackEnd = "gfx10";
inline constexpr std::string_view kDecoder = "decoder";
inline constexpr std::string_view kEmulator = "emulator";
inline constexpr std::string_view kSpirvWriter = "spirv_writer";
}  // namespace stage

struct Finding {
  FindingKind kind = FindingKind::kCrash;
  // The first guilty pass or stage.
  std::string pass;
  // The failed check, the crash site or the guilty rule. It holds no values that vary from input to input.
  std::string check;
  // One line for a person, and any listing that goes with it.
  std::string message;
  std::string detail = {};

  // Equal for findings that are likely to be one bug.
  std::string signature() const;
  // A file name, without an extension, that stands for the signature.
  std::string file_stem() const;
};

// Told of each stage before it starts, so that whoever survives a crash knows whom to blame.
using StageListener = std::function<void(std::string_view stage)>;

}  // namespace shrike::validate
