// Changes of size and of type.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kConversionRules = R"rules(
; Integers
(u2u a) => a
(i2i a) => a
(i2i@K a@N) => (u2u a) if (ult K N)
(u2u (u2u@M a@N)) => a if (uge M N)
(u2u (i2i@M a@N)) => a if (uge M N)
(u2u@32 (u2u@M a@32)) => (iand a (ubfe -1 0 M))
(i2i@32 (u2u@M a@32)) => (ibfe a 0 M)
(u2u@K (u2u@M a@N)) => (u2u a) if (uge M (umin K N)) (ult (umax K N) 64)
(i2i@K (i2i@M a@N)) => (i2i a) if (uge M (umin K N)) (ult (umax K N) 64)
(u2u@K (i2i@M a@N)) => (i2i a) if (uge M K) (ult (umax K N) 64)
(u2u@K (iand a #b)) => (u2u a) if (ieq (u2u@K b) -1)
(u2u@K (ibfe a 0 #b)) => (u2u a) if (uge b K)
(iand (u2u@K a@N) #b) => (u2u a) if (ieq (ibfe b 0 N) -1)
(iand (i2i@K a@N) #b) => (u2u a) if (ieq b (ubfe -1 0 N))
(ushr (u2u@K a@N) #b) => 0 if (uge (umod b K) N)
(ibfe (u2u@K a@N) 0 N) => (i2i a)

; Halves of 64-bit values
(unpack64_low (pack64 a b)) => a
(unpack64_high (pack64 a b)) => b
(pack64 (unpack64_low a) (unpack64_high a)) => a
(u2u@32 a@64) => (unpack64_low a)
(u2u@64 a@32) => (pack64 a 0)
(i2i@64 a@32) => (pack64 a (ishr a 31))
(unpack64_low (ushr a 32)) => (unpack64_high a)
(unpack64_low (ishr a 32)) => (unpack64_high a)
(unpack64_high (ushr a 32)) => 0
(unpack64_low (ishl a 32)) => 0
(unpack64_high (ishl a 32)) => (unpack64_low a)
(unpack64_low (iadd:once a b)) => (iadd (unpack64_low a) (unpack64_low b))
(unpack64_low (imul:once a b)) => (imul (unpack64_low a) (unpack64_low b))
(ishl (pack64 a b) 32) => (pack64 0 a)
(ushr (pack64 a b) 32) => (pack64 b 0)
(ior (pack64 a 0) (pack64 0 b)) => (pack64 a b)
(iadd (pack64 a 0) (pack64 0 b)) => (pack64 a b)
(ieq (pack64 a c) (pack64 b c)) => (ieq a b)
(ine (pack64 a c) (pack64 b c)) => (ine a b)
(ult (pack64 a c) (pack64 b c)) => (ult a b)

; Booleans as numbers
(u2u@32 (b2i a)) => (b2i a)
(i2i@32 (b2i a)) => (b2i a)
(i2f (b2i a)) => (b2f a)
(u2f (b2i a)) => (b2f a)
(f2i@32 (b2f a)) => (b2i a)
(f2u@32 (b2f a)) => (b2i a)
(f2f (b2f a)) => (b2f a)
(iand (b2i a) #b) => (b2i a) if (ieq (iand b 1) 1)
(ixor (b2i a) 1) => (b2i (inot a))
(isub 1 (b2i a)) => (b2i (inot a))
(iand (b2i a) (b2i b)) => (b2i (iand a b))
(ior (b2i a) (b2i b)) => (b2i (ior a b))
(ixor (b2i a) (b2i b)) => (b2i (ixor a b))
(b2i (ine (iand a 1) 0)) => (iand a 1)
(fneu (b2f a) 0.0) => a
(feq (b2f a) 0.0) => (inot a)
(feq (b2f a) 1.0) => a
(fneu (b2f a) 1.0) => (inot a)
(flt #b (b2f a)) => (bcsel a (flt b 1.0) (flt b 0.0))
(flt (b2f a) #b) => (bcsel a (flt 1.0 b) (flt 0.0 b))
(fge #b (b2f a)) => (bcsel a (fge b 1.0) (fge b 0.0))
(fge (b2f a) #b) => (bcsel a (fge 1.0 b) (fge 0.0 b))
(fmul (b2f a) (b2f b)) => (b2f (iand a b))
(fmin (b2f a) (b2f b)) => (b2f (iand a b))
(fmax (b2f a) (b2f b)) => (b2f (ior a b))
(fsub 1.0 (b2f a)) => (b2f (inot a))
(fabs (b2f a)) => (b2f a)
(fsat (b2f a)) => (b2f a)

; Floats
nan (f2f a) => a
nan (f2f (f2f@M a@N)) => a if (uge M N)
(f2i (ftrunc a)) => (f2i a)
(f2u (ftrunc a)) => (f2u a)
(f2u (ffloor a)) => (f2u a)
(f2u (fmax a 0.0)) => (f2u a)
(fabs (u2f a)) => (u2f a)
(flt (i2f a) 0.0) => (ilt a 0)
(fge (i2f a) 0.0) => (ige a 0)
(flt (u2f a) 0.0) => false
(fge (u2f a) 0.0) => true
(feq (i2f a) 0.0) => (ieq a 0)
(fneu (i2f a) 0.0) => (ine a 0)
(feq (u2f a) 0.0) => (ieq a 0)
(fneu (u2f a) 0.0) => (ine a 0)
(ffloor (i2f a)) => (i2f a)
(ffloor (u2f a)) => (u2f a)
(fceil (i2f a)) => (i2f a)
(ftrunc (i2f a)) => (i2f a)
(fround_even (i2f a)) => (i2f a)
)rules";

}  // namespace shrike::passes
