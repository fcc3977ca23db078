// Follows a program's control flow for one subgroup, in lockstep under an active mask. Both interpreters use it.
//
// Each open if, loop and call has a frame, with the lanes that wait for their turn in it (the else-arm, the next
// iteration) and those that are done with it. A jump parks the active lanes in a frame. When none are active, the
// innermost frame resumes its waiting lanes, or closes and lets the others go on together.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/ir/program.h"
#include "oracle/machine/lanes.h"

namespace shrike::oracle::flat {

class Walker {
 public:
  enum class Stop : uint8_t { kFinished, kBarrier, kOutOfFuel };

  // A lane may take both arms of an if whose Work is kArithmetic.
  struct Split {
    LaneMask then_lanes = 0;
    LaneMask else_lanes = 0;
  };

  // It marks the blocks that run in `ran`, if that is given.
  explicit Walker(const Program& program, std::vector<bool>* ran = nullptr) : program_(program), ran_(ran) {}
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;
  virtual ~Walker() = default;

  // Goes on from the start, or from the last barrier.
  Stop Walk();

 protected:
  void Restart(LaneMask lanes);
  const Program& program() const { return program_; }
  LaneMask active() const { return active_; }
  // The next segment. After a stop at a barrier, it tells the barriers apart.
  uint32_t position() const { return position_; }

  // These act for the active lanes.
  virtual void Execute(const Segment& segment) = 0;
  virtual Split Branch(const Segment& segment) = 0;
  // False if there is none left.
  virtual bool SpendFuel() = 0;

 private:
  struct Frame {
    Exit kind = Exit::kCall;
    uint32_t resume = 0;
    uint32_t after = 0;
    LaneMask waiting = 0;
    LaneMask done = 0;
  };

  // Gives the active lanes to the innermost frame of a kind.
  void Park(Exit kind, LaneMask Frame::* place);

  const Program& program_;
  std::vector<bool>* ran_;
  std::vector<Frame> frames_;
  LaneMask active_ = 0;
  uint32_t position_ = 0;
};

}  // namespace shrike::oracle::flat
