// Exponentials, logarithms and angles on 32-bit floats, built from fexp2, flog2, fsin, fcos, fsqrt and fdiv.
#pragma once

#include "compiler/spirv/alu.h"

namespace shrike::spirv {

ir::Value Exp(const Alu& alu, ir::Value x);
ir::Value Log(const Alu& alu, ir::Value x);
ir::Value Pow(const Alu& alu, ir::Value x, ir::Value y);
ir::Value Sinh(const Alu& alu, ir::Value x);
ir::Value Cosh(const Alu& alu, ir::Value x);
ir::Value Tanh(const Alu& alu, ir::Value x);
ir::Value Asinh(const Alu& alu, ir::Value x);
ir::Value Acosh(const Alu& alu, ir::Value x);
ir::Value Atanh(const Alu& alu, ir::Value x);
ir::Value Tan(const Alu& alu, ir::Value x);
ir::Value Asin(const Alu& alu, ir::Value x);
ir::Value Acos(const Alu& alu, ir::Value x);
ir::Value Atan(const Alu& alu, ir::Value x);
ir::Value Atan2(const Alu& alu, ir::Value y, ir::Value x);

}  // namespace shrike::spirv
