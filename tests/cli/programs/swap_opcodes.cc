// swap_opcodes IN OUT [OPCODE WRONG]...: a compiler that gets each of these instructions wrong.
#include <string>

#include "runtime/base/file.h"

int main(int argc, char** argv) {
  shrike::Bytes module = shrike::ReadFile(argv[1]).value();
  for (size_t at = 20; at < module.size(); at += 4 * shrike::LoadBits(module, at + 2, 2)) {
    const uint64_t opcode = shrike::LoadBits(module, at, 2);
    for (int pair = 3; pair + 1 < argc; pair += 2) {
      if (opcode == std::stoull(argv[pair])) shrike::StoreBits(module, at, 2, std::stoull(argv[pair + 1]));
    }
  }
  return shrike::WriteFile(argv[2], module) ? 0 : 1;
}
