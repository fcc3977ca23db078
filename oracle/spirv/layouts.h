// Makes and owns the layouts of a module's types.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>

#include "oracle/spirv/decorations.h"
#include "oracle/spirv/type.h"

namespace shrike::oracle {

class Layouts {
 public:
  enum class Rule : uint8_t {
    kScalars,    // An invocation's own variables: one place for each scalar.
    kPacked,     // Each part at the next multiple of its widest scalar.
    kExplicit,   // By Offset, ArrayStride, MatrixStride and RowMajor; packed where they are absent.
    kLocations,  // In a stage record: each vector starts a location.
  };

  explicit Layouts(const Decorations& decorations) : decorations_(decorations) {}

  const Layout& Of(const SpirvType& type, Rule rule) { return Of(type, rule, {}); }
  // Keeps a struct's layout whose fields the caller has placed, and works out its size.
  const Layout& Keep(Layout layout);

  // What a layout takes with its padding, under kPacked or kLocations.
  uint64_t Stride(const Layout& layout, Rule rule);
  uint32_t Alignment(const SpirvType& type);

 private:
  // What a struct member's decorations say of the matrices inside it.
  struct Matrix {
    uint32_t stride = 0;
    bool row_major = false;
  };

  const Layout& Of(const SpirvType& type, Rule rule, Matrix matrix);
  Layout OfSequence(const SpirvType& type, Rule rule, Matrix matrix);
  Layout OfStruct(const SpirvType& type, Rule rule);

  const Decorations& decorations_;
  std::deque<Layout> layouts_;
  std::map<std::tuple<Id, Rule, uint32_t, bool>, const Layout*> known_;
  std::map<Id, uint32_t> alignments_;
};

}  // namespace shrike::oracle
