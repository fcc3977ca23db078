// Conversions to, from and between floats, and GLSL.std.450's packing, on tracked values.
#pragma once

#include <span>

#include "oracle/value/context.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

Value FConvert(const FloatContext& context, const Value& x, unsigned width);
Value ConvertSToF(const FloatContext& context, const Value& x, unsigned width);
Value ConvertUToF(const FloatContext& context, const Value& x, unsigned width);
// Undefined out of range, where the nominal value saturates.
Value ConvertFToS(const FloatContext& context, const Value& x, unsigned width);
Value ConvertFToU(const FloatContext& context, const Value& x, unsigned width);
Value QuantizeToF16(const FloatContext& context, const Value& x);

// Between a 32-bit word and two or four 32-bit floats. PackDouble2x32 and its inverse are a Bitcast.
enum class Packing : uint8_t { kSnorm, kUnorm, kHalf };
Value Pack(const FloatContext& context, Packing packing, Values components);
void Unpack(const FloatContext& context, Packing packing, const Value& word, std::span<Value> components);

}  // namespace shrike::oracle
