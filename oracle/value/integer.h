// SPIR-V's integer and Boolean instructions on tracked scalars. A result has its first operand's width, unless a
// parameter gives another. Where SPIR-V leaves a result undefined, so is the Value; nothing traps.
#pragma once

#include "oracle/value/value.h"

namespace shrike::oracle {

Value IAdd(const Value& a, const Value& b);
Value ISub(const Value& a, const Value& b);
Value IMul(const Value& a, const Value& b);
Value SNegate(const Value& a);
Value UDiv(const Value& a, const Value& b);
Value SDiv(const Value& a, const Value& b);
Value UMod(const Value& a, const Value& b);
Value SRem(const Value& a, const Value& b);
Value SMod(const Value& a, const Value& b);

// The second members of OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended.
Value AddCarry(const Value& a, const Value& b);
Value SubBorrow(const Value& a, const Value& b);
Value UMulHigh(const Value& a, const Value& b);
Value SMulHigh(const Value& a, const Value& b);

Value SAbs(const Value& a);
Value SSign(const Value& a);
Value UMin(const Value& a, const Value& b);
Value UMax(const Value& a, const Value& b);
Value SMin(const Value& a, const Value& b);
Value SMax(const Value& a, const Value& b);
Value UClamp(const Value& x, const Value& low, const Value& high);
Value SClamp(const Value& x, const Value& low, const Value& high);

// At width 1 these are the logical instructions, with IEqual and INotEqual.
Value BitwiseAnd(const Value& a, const Value& b);
Value BitwiseOr(const Value& a, const Value& b);
Value BitwiseXor(const Value& a, const Value& b);
Value Not(const Value& a);
Value Any(Values conditions);
Value All(Values conditions);

Value ShiftLeftLogical(const Value& base, const Value& shift);
Value ShiftRightLogical(const Value& base, const Value& shift);
Value ShiftRightArithmetic(const Value& base, const Value& shift);
Value BitFieldInsert(const Value& base, const Value& insert, const Value& offset, const Value& count);
Value BitFieldUExtract(const Value& base, const Value& offset, const Value& count);
Value BitFieldSExtract(const Value& base, const Value& offset, const Value& count);
Value BitReverse(const Value& a);
// For a result of another width, apply SConvert to these four.
Value BitCount(const Value& a);
Value FindILsb(const Value& a);
Value FindUMsb(const Value& a);
Value FindSMsb(const Value& a);

// Booleans, which are unknown where the operands' bounds do not decide them.
Value IEqual(const Value& a, const Value& b);
Value INotEqual(const Value& a, const Value& b);
Value ULessThan(const Value& a, const Value& b);
Value ULessThanEqual(const Value& a, const Value& b);
Value UGreaterThan(const Value& a, const Value& b);
Value UGreaterThanEqual(const Value& a, const Value& b);
Value SLessThan(const Value& a, const Value& b);
Value SLessThanEqual(const Value& a, const Value& b);
Value SGreaterThan(const Value& a, const Value& b);
Value SGreaterThanEqual(const Value& a, const Value& b);

Value UConvert(const Value& a, unsigned width);
Value SConvert(const Value& a, unsigned width);

// OpUDot, OpSDot and OpSUDot (the first vector is the signed one). Bitcast a packed operand to four bytes first.
enum class DotSigns : uint8_t { kUnsigned, kSigned, kMixed };
Value IntegerDot(DotSigns signs, Values a, Values b, unsigned width);
// Their AccSat forms.
Value IntegerDotSaturating(DotSigns signs, Values a, Values b, const Value& accumulator);

}  // namespace shrike::oracle
