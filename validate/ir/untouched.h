// Most steps touch nothing, and that is far quicker to see than that the shader is valid and has the same binary form.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::validate {

// Every node and link of a shader, handles included, byte for byte.
class Snapshot {
 public:
  // The shader must be valid.
  explicit Snapshot(const ir::Shader& shader);

  // Whether nothing has been done to that shader, which may now be invalid. A copy of it need not pass.
  bool IsUntouched(const ir::Shader& shader) const;

 private:
  template <typename T>
  struct Image {
    Image(const ir::Shader& shader, ir::Id<T> node);

    ir::Id<T> id;
    std::array<uint64_t, sizeof(T) / sizeof(uint64_t)> words;
  };

  template <typename T>
  static bool AreUntouched(const std::vector<Image<T>>& images, const ir::Shader& shader);

  ir::ShaderInfo info_;
  ir::FunctionId entry_;
  std::vector<std::pair<ir::VarId, ir::Variable>> variables_;
  std::vector<std::pair<ir::FunctionId, ir::Function>> functions_;
  uint32_t instr_limit_;
  uint32_t node_limit_;
  std::vector<Image<ir::Instr>> instrs_;
  std::vector<Image<ir::Src>> srcs_;
  std::vector<Image<ir::Node>> nodes_;
};

}  // namespace shrike::validate
