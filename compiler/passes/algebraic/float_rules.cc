// Float arithmetic. Arithmetic gives every NaN the same bits, so even dropping a `* 1.0` needs a licence.
// The rules that change rounding stay within the model of docs/precision.md.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kFloatRules = R"rules(
; Signs
(fneg (fneg a)) => a
(fabs (fabs a)) => (fabs a)
(fabs (fneg a)) => (fabs a)
(fabs (fsat a)) => (fsat a)
(fabs (fmul a a)) => (fmul a a)
(fabs (fexp2 a)) => (fexp2 a)
(fabs (ffract a)) => (ffract a)
(fadd a (fneg b)) => (fsub a b)
(fsub a (fneg b)) => (fadd a b)
(fsub a #b) => (fadd a (fneg b))
(fmul (fneg a) (fneg b)) => (fmul a b)
(fmul (fneg a) #b) => (fmul a (fneg b))
(fmul (fabs a) (fabs a)) => (fmul a a)
(ffma (fneg a) (fneg b) c) => (ffma a b c)
(ffma (fneg a) #b c) => (ffma a (fneg b) c)
nan (fneg (fmul:once a #b)) => (fmul a (fneg b))
nan (fneg (fmul:once (fneg a) b)) => (fmul a b)
nan zero (fneg (fsub:once a b)) => (fsub b a)

; Identities
nan (fadd a -0.0) => a
nan zero (fadd a 0.0) => a
nan (fsub -0.0 a) => (fneg a)
nan zero (fsub 0.0 a) => (fneg a)
nan (fsub a a) => 0.0
nan (fmul a 1.0) => a
nan (fmul a -1.0) => (fneg a)
nan zero (fmul a 0.0) => 0.0
nan zero (fmul a -0.0) => 0.0
(ffma a 1.0 b) => (fadd a b)
(ffma a -1.0 b) => (fsub b a)
(ffma a b -0.0) => (fmul a b)
zero (ffma a b 0.0) => (fmul a b)
nan zero (ffma a 0.0 b) => b
nan zero (fmul a (b2f:once b)) => (bcsel b a 0.0)
(ldexp (ldexp a #b) #c) => (ldexp a (iadd b c)) if (ult b 4096) (ult c 4096)
nan (ldexp a 0) => a

; Regrouping, while the constants stay normal numbers
round (fadd (fadd a #b) #c) => (fadd a (fadd b c)) if (flt (fabs (fadd b c)) inf)
round (fadd (fsub #a b) #c) => (fsub (fadd a c) b) if (flt (fabs (fadd a c)) inf)
round (fsub #a (fadd b #c)) => (fsub (fsub a c) b) if (flt (fabs (fsub a c)) inf)
round (fsub #a (fsub #b c)) => (fadd c (fsub a b)) if (flt (fabs (fsub a b)) inf)
round (fmul (fmul a #b) #c) => (fmul a (fmul b c)) if (flt 0.0001 (fabs (fmul b c))) (flt (fabs (fmul b c)) 10000.0)
round nan (fsub (fadd a b) b) => a
round nan (fadd (fsub a b) b) => a
round nan (fsub a (fadd a b)) => (fneg b)
round nan (fsub a (fsub a b)) => b
round (ffma #a #b c) => (fadd (fmul a b) c) if (flt 0.0001 (fabs (fmul a b))) (flt (fabs (fmul a b)) 10000.0)

; Division
round (fdiv 1.0 a) => (frcp a)
round (fdiv a #b) => (fmul a (fdiv 1.0 b)) if (flt 0.0001 (fabs b)) (flt (fabs b) 10000.0)
round (fdiv a@32 b) => (fmul a (frcp b))
round (frcp (fsqrt:once a@32)) => (frsq a)

; Minima, maxima and saturation
nan (fmin a a) => a
nan (fmax a a) => a
(fmin (fmin a b) b) => (fmin a b)
(fmax (fmax a b) b) => (fmax a b)
(fmin (fmin a #b) #c) => (fmin a (fmin b c))
(fmax (fmax a #b) #c) => (fmax a (fmax b c))
(fmin (fmax a #b) #c) => c if (flt c b)
(fmax (fmin a #b) #c) => c if (flt b c)
nan (fmin (fmax a b) a) => a
nan (fmax (fmin a b) a) => a
nan (fmax a (fneg a)) => (fabs a)
nan (fmax a (fabs a)) => (fabs a)
nan (fmin a (fabs a)) => a
nan (fmax (fabs a) 0.0) => (fabs a)
nan (fmin a inf) => a
nan (fmax a -inf) => a
nan (fneg (fmin:once (fneg a) (fneg b))) => (fmax a b)
nan (fneg (fmax:once (fneg a) (fneg b))) => (fmin a b)
(fmin (fmax a 0.0) 1.0) => (fsat a)
nan (fmax (fmin a 1.0) 0.0) => (fsat a)
(fsat (fsat a)) => (fsat a)
(fsat (fmax a #b)) => (fsat a) if (fge 0.0 b)
nan (fsat (fmin a #b)) => (fsat a) if (fge b 1.0)
(fmax (fsat a) #b) => (fsat a) if (fge 0.0 b)
(fmin (fsat a) #b) => (fsat a) if (fge b 1.0)
(fsat (fmul (fsat a) (fsat b))) => (fmul (fsat a) (fsat b))
(fsat (fsub 1.0 (fsat a))) => (fsub 1.0 (fsat a))
nan (fsat (ffract a)) => (ffract a)

; Rounding to an integer
(ffloor (ffloor a)) => (ffloor a)
(ffloor (fceil a)) => (fceil a)
(ffloor (ftrunc a)) => (ftrunc a)
(ffloor (fround_even a)) => (fround_even a)
(fceil (fceil a)) => (fceil a)
(fceil (ffloor a)) => (ffloor a)
(fceil (ftrunc a)) => (ftrunc a)
(fceil (fround_even a)) => (fround_even a)
(ftrunc (ftrunc a)) => (ftrunc a)
(ftrunc (ffloor a)) => (ffloor a)
(ftrunc (fceil a)) => (fceil a)
(ftrunc (fround_even a)) => (fround_even a)
(fround_even (fround_even a)) => (fround_even a)
(fround_even (ffloor a)) => (ffloor a)
(fround_even (fceil a)) => (fceil a)
(fround_even (ftrunc a)) => (ftrunc a)
(ffract (ffract a)) => (ffract a)
nan (fneg (ffloor:once (fneg a))) => (fceil a)
nan (fneg (fceil:once (fneg a))) => (ffloor a)
(frexp_exp (fneg a)) => (frexp_exp a)
(frexp_exp (fabs a)) => (frexp_exp a)

; Comparisons. None assumes that there is no NaN: shaders test for one this way.
(inot (feq a b)) => (fneu a b)
(inot (fneu a b)) => (feq a b)
(flt a a) => false
(fge a a) => (feq a a)
(flt (fneg a) (fneg b)) => (flt b a)
(fge (fneg a) (fneg b)) => (fge b a)
(feq (fneg a) (fneg b)) => (feq a b)
(fneu (fneg a) (fneg b)) => (fneu a b)
(flt (fneg a) #b) => (flt (fneg b) a)
(flt #a (fneg b)) => (flt b (fneg a))
(fge (fneg a) #b) => (fge (fneg b) a)
(fge #a (fneg b)) => (fge b (fneg a))
(feq (fneg a) #b) => (feq a (fneg b))
(fneu (fneg a) #b) => (fneu a (fneg b))
(flt (fabs a) #b) => false if (fge 0.0 b)
(fge 0.0 (fabs a)) => (feq a 0.0)
(feq (fabs a) 0.0) => (feq a 0.0)
(fneu (fabs a) 0.0) => (fneu a 0.0)
(flt 0.0 (fsat a)) => (flt 0.0 a)
(fge (fsat a) 1.0) => (fge a 1.0)
(flt (fsat a) #b) => false if (fge 0.0 b)
(flt #a (fsat b)) => false if (fge a 1.0)
(flt (fmax a b) a) => false
(flt a (fmin a b)) => false
(flt (fmin a b) a) => (flt b a)
(flt a (fmax a b)) => (flt a b)
(iand (flt a b) (fge a b)) => false
(iand (flt a b) (flt b a)) => false
(iand (fge a b) (fge b a)) => (feq a b)
(ior (flt a b) (feq a b)) => (fge b a)
(ior (flt a #b) (flt a #c)) => (flt a (fmax b c))
(ior (flt #b a) (flt #c a)) => (flt (fmin b c) a)
(iand (flt a #b) (flt a #c)) => (flt a (fmin b c)) if (feq b b) (feq c c)
(iand (flt #b a) (flt #c a)) => (flt (fmax b c) a) if (feq b b) (feq c c)
)rules";

}  // namespace shrike::passes
