#include "oracle/ir/walker.h"

#include <utility>

namespace shrike::oracle::flat {

void Walker::Restart(LaneMask lanes) {
  frames_.clear();
  active_ = lanes;
  position_ = 0;
}

// Lanes that return from the entry point find no frame, and are finished.
void Walker::Park(Exit kind, LaneMask Frame::* place) {
  auto frame = frames_.rbegin();
  while (frame != frames_.rend() && frame->kind != kind) ++frame;
  if (frame != frames_.rend()) (*frame).*place |= active_;
  active_ = 0;
}

Walker::Stop Walker::Walk() {
  while (active_ != 0 || !frames_.empty()) {
    if (active_ == 0) {
      Frame& frame = frames_.back();
      if (frame.waiting != 0) {
        if (frame.kind == Exit::kLoop && !SpendFuel()) return Stop::kOutOfFuel;
        active_ = std::exchange(frame.waiting, 0);
        position_ = frame.resume;
      } else {
        active_ = frame.done;
        position_ = frame.after;
        frames_.pop_back();
      }
      continue;
    }
    const Segment& segment = program_.segments[position_++];
    if (ran_ != nullptr && segment.block) (*ran_)[*segment.block] = true;
    if (segment.first_step != segment.end_step) Execute(segment);
    switch (segment.exit) {
      case Exit::kIf: {
        const Split split = Branch(segment);
        frames_.push_back({Exit::kIf, segment.target, segment.after, split.else_lanes});
        active_ = split.then_lanes;
        break;
      }
      case Exit::kLoop:
        frames_.push_back({Exit::kLoop, position_, segment.after});
        break;
      case Exit::kCall:
        if (!SpendFuel()) return Stop::kOutOfFuel;
        frames_.push_back({.kind = Exit::kCall, .after = segment.after});
        position_ = segment.target;
        break;
      case Exit::kEndArm:
        Park(Exit::kIf, &Frame::done);
        break;
      case Exit::kContinue:
        Park(Exit::kLoop, &Frame::waiting);
        break;
      case Exit::kBreak:
        Park(Exit::kLoop, &Frame::done);
        break;
      case Exit::kReturn:
        Park(Exit::kCall, &Frame::done);
        break;
      case Exit::kTerminate:
        active_ = 0;
        break;
      case Exit::kBarrier:
        return Stop::kBarrier;
    }
  }
  return Stop::kFinished;
}

}  // namespace shrike::oracle::flat
