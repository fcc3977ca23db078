// The one way to change control flow. Each edit keeps the tree well formed, and gives every phi exactly one source for
// each predecessor: an edge that stays keeps its value, and a new edge brings an undef. Keeping definitions dominant
// over their uses is the caller's task.
//
// Edits split and merge blocks. A split block keeps its head, and the first of two merged blocks survives; so a Cursor
// at the end of a block does not outlive an edit, while one before an instruction does.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::ir {

// A function whose body is one empty block.
FunctionId AddFunction(Shader& shader, std::string name, std::vector<Param> params = {});
// Erases its variables too. Nothing may call it.
void EraseFunction(Shader& shader, FunctionId function);

// These put an empty construct at `cursor`, which lies after any phis and before any jump.
NodeId InsertIf(Shader& shader, Cursor cursor, Value condition);
NodeId InsertLoop(Shader& shader, Cursor cursor);

// Puts a break, continue or return at `cursor`, and erases the rest of the cursor's list.
InstrId InsertJump(Shader& shader, Cursor cursor, Op op);
// Lets a block that ended with a jump fall through.
void EraseJump(Shader& shader, InstrId jump);

// The code between two cursors in one list. Neither lies before a phi.
struct Range {
  Cursor begin;
  Cursor end;
};

// A whole arm, with its jump. For a loop, that is without the phis of its first block.
Range ArmRange(const Shader& shader, NodeId parent, uint32_t arm = 0);
// An if or a loop, with the phis after it.
Range ConstructRange(const Shader& shader, NodeId construct);
// From `cursor` to the end of its list.
Range RestOfList(const Shader& shader, Cursor cursor);

// Erases code. What still uses its values gets an undef instead, or, if the value is a deref, is erased too.
void EraseRange(Shader& shader, Range range);
// Moves code to a place outside it. A break or continue that still has the same target keeps its phi sources. If the
// range ends with a jump, the rest of the destination's list is erased. Returns the place after the moved code.
Cursor MoveRange(Shader& shader, Range range, Cursor destination);
// Replaces an if with one of its arms, and the phis after it with that arm's values.
void InlineArm(Shader& shader, NodeId if_node, uint32_t arm);
void SwapArms(Shader& shader, NodeId if_node);

// An undef at the start of the function that holds `node`.
Value InsertUndef(Shader& shader, NodeId node, Shape shape);

// Code that is in no function, on its way from one place to another. clone.h builds one; passes have no need to.
struct Fragment {
  // A break or continue to a loop outside the fragment, with the value that it gave each phi at its old target.
  struct Exit {
    InstrId jump;
    std::vector<std::pair<InstrId, Value>> phi_values;
  };

  NodeId body;
  std::vector<Exit> exits;
};

Fragment CreateFragment(Shader& shader);
// The phis at the target of a jump, with their values for it.
Fragment::Exit DescribeExit(const Shader& shader, InstrId jump);
// Consumes the fragment, as MoveRange would.
Cursor InsertFragment(Shader& shader, const Fragment& fragment, Cursor destination);

}  // namespace shrike::ir
