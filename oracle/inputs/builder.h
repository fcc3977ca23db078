// A case under construction: its memories, and typed values in them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/inputs/interface.h"
#include "oracle/inputs/numbers.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

struct Place {
  MemoryId memory = 0;
  uint64_t offset = 0;
};

// Every method may abandon the enclosing Guard at a limit.
class CaseBuilder {
 public:
  CaseBuilder(const Interface& interface, const Recipe& recipe, uint64_t seed);

  const Interface& interface() const { return interface_; }
  const Recipe& recipe() const { return numbers_.recipe(); }
  Numbers& numbers() { return numbers_; }
  Random& random() { return numbers_.random(); }
  Case& launch() { return launch_; }

  // The invocations of the whole launch, once its shape is set.
  uint64_t InvocationCount() const;
  // The bytes that the largest of the types takes. A runtime array gets the recipe's length, within `runtime_bytes`.
  uint64_t SizeOf(std::span<const DataTypeId> types, uint64_t runtime_bytes) const;

  MemoryId AddZeros(uint64_t size);
  MemoryId AddScene();
  // Drops a value that does not fit.
  void Store(Place place, uint32_t width, uint64_t bits);

  // Writes a seeded value. A runtime array goes on to the end of the memory. Each pointer gets a memory of its own,
  // so that nothing aliases, until there are too many or they are too deep: then it is null.
  void Fill(Place place, DataTypeId type) { Fill(place, type, {}); }
  // The same in the four records of a quad, `stride` apart. Floats are affine over the quad unless `flat`.
  void FillQuad(Place place, uint32_t stride, DataTypeId type, bool flat);
  // A float that is `base` in one corner of a quad, and grows by up to `unit` * 3 along each side.
  void StoreAffine(Place place, uint32_t stride, uint32_t width, double base, double unit);

  // Fills the memories that pointers point at, and gives up the case.
  Case Finish() &&;

 private:
  struct Extent {
    uint64_t fixed = 0;
    // Of the runtime array that ends the type. There is none if the stride is 0.
    uint64_t tail_offset = 0;
    uint64_t tail_stride = 0;
    uint32_t nesting = 0;
  };

  struct FillMode {
    // Not 0 in a quad.
    uint32_t quad_stride = 0;
    bool flat = true;
    // In a matrix, the component of this vector that lies on the diagonal.
    std::optional<uint32_t> diagonal;
  };

  struct Pointee {
    MemoryId memory;
    DataTypeId type;
    uint32_t stride;
    uint32_t depth;
  };

  Extent Measure(const DataType& type) const;
  const Extent& ExtentOf(DataTypeId type) const;

  void Fill(Place place, DataTypeId id, const FillMode& mode);
  void FillArray(Place place, const DataType& type, FillMode mode);
  void FillFloat(Place place, uint32_t width, uint32_t component, const FillMode& mode);
  void StoreFlat(Place place, uint32_t width, uint64_t bits, const FillMode& mode);
  bool HoldsAddress(const DataType& type);
  uint64_t AddPointee(DataTypeId type, uint32_t stride);

  const Interface& interface_;
  Numbers numbers_;
  Case launch_;
  std::vector<Extent> extents_;
  std::vector<Pointee> pointees_;
  // How many pointers lead to the memory that is being filled.
  uint32_t depth_ = 0;
  uint64_t bytes_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace shrike::oracle
