// ALU steps on tracked values.
#pragma once

#include "oracle/ir/program.h"
#include "oracle/value/context.h"
#include "oracle/value/value.h"

namespace shrike::oracle::flat {

// The `exact` flag is NoContraction, and keeps NaNs, infinities, zeros and denormals too.
FloatContext ContextOf(const Step& step, Precision precision);

// The nominal result is Evaluate's. Operands that the op lacks are exact zeros.
Value TrackAlu(const Step& step, const FloatContext& context, unsigned result_width, const Value& a, const Value& b,
               const Value& c, const Value& d);

}  // namespace shrike::oracle::flat
