// Memory that is addressed by byte, written as arrays of unsigned integers.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "compiler/spirv/writer/access.h"
#include "compiler/spirv/writer/memory_survey.h"

namespace shrike::spirv::writer {

struct Place {
  ir::Mode mode = ir::Mode::kScratch;
  // An address in global mode.
  Term offset;
  // The descriptor's element or the vertex, in a mode that has one.
  Term selector;
  Binding binding;
  // Global mode: whether the address may come from AddressOf.
  bool made_up = false;
};

class FlatMemory {
 public:
  FlatMemory(Context& context, const MemorySurvey& survey);

  // Accesses one scalar, anywhere but in a stage record.
  Term AccessAt(const Place& place, const Access& access);
  Term AddressOf(const Place& place);
  Term SizeOfBuffer(const Place& place);

  // An access chain, which starts with `element` if the variable is an array of descriptors.
  Id BufferChain(ir::Mode mode, Id variable, Id pointee, const Term& element, std::vector<Term> indices);
  // Takes note of a storage buffer's variable, which Finish then decorates.
  void AddStorageVariable(Id variable) { storage_variables_.push_back(variable); }
  void Finish();

 private:
  struct Buffer {
    ir::Mode mode = ir::Mode::kUniform;
    uint32_t count = 1;
    uint32_t bytes = 0;
    uint32_t scalar_sizes = 0;
  };
  // A variable, and the block that it is, or is an array of.
  struct View {
    Id variable = 0;
    Id block = 0;
  };

  const Buffer& BufferAt(Binding binding) const;
  const View& ViewOf(const Place& place, uint32_t bits);
  View DeclareBufferView(Binding binding, uint32_t bits);
  View DeclareWords(ir::Mode mode);
  // None unless the place is in an array of descriptors.
  Term ElementOf(const Place& place) const;
  Cell CellAt(const Place& place, uint32_t bits);

  Term AccessHalves(const Place& place, const Access& access);
  Term AccessWithinWord(const Place& place, const Access& access);
  Term AccessGlobal(const Place& place, const Access& access);

  Context& context_;
  Module& module_;
  Code& code_;
  const MemorySurvey& survey_;
  std::map<Binding, Buffer> buffers_;
  uint32_t push_bytes_ = 0;
  std::map<std::tuple<ir::Mode, Binding, uint32_t>, View> views_;
  std::vector<Id> storage_variables_;
};

spv::StorageClass StorageClassOf(ir::Mode mode);

}  // namespace shrike::spirv::writer
