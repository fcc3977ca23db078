#include "fuzz/record/packing.h"

#include <array>

#include "runtime/base/bytes.h"
#include "validate/finding/crash_log.h"

namespace shrike::fuzz {

std::string PackText(std::string_view text) {
  const std::array size = {static_cast<uint32_t>(text.size())};
  return std::string(AsText(AsBytes(size))).append(text);
}

std::string PackReport(const validate::Report& report) {
  return static_cast<char>(report.verdict) + PackText(report.message) +
         PackText(report.finding ? FormatForLog(*report.finding) : "") + PackText(report.reproducer);
}

std::string TakeText(std::string_view& packed) {
  constexpr size_t kHeader = sizeof(uint32_t);
  SHRIKE_CHECK(packed.size() >= kHeader);
  std::string text(packed.substr(kHeader, LoadBits(AsBytes(packed), 0, kHeader)));
  packed.remove_prefix(kHeader + text.size());
  return text;
}

validate::Report TakeReport(std::string_view& packed) {
  const auto verdict = static_cast<validate::Verdict>(packed.at(0));
  packed.remove_prefix(1);
  return {.verdict = verdict,
          .message = TakeText(packed),
          .finding = validate::ReadCrashLog(TakeText(packed), ""),
          .reproducer = TakeText(packed)};
}

}  // namespace shrike::fuzz
