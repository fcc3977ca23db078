// Instructions that look at other lanes: ballots, votes, shuffles, reductions and derivatives.
#pragma once

#include "compiler/spirv/writer/context.h"
#include "compiler/spirv/writer/records.h"

namespace shrike::spirv::writer {

Term WriteCrossLane(Context& context, Records& records, ir::InstrId id);

}  // namespace shrike::spirv::writer
