// Rules that rest on what the value-range analysis knows about their variables.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kRangeRules = R"rules(
; Integer comparisons that ranges decide
(ult a b) => true if (ult (uhi a) (ulo b))
(ult a b) => false if (uge (ulo a) (uhi b))
(uge a b) => false if (ult (uhi a) (ulo b))
(uge a b) => true if (uge (ulo a) (uhi b))
(ilt a b) => true if (ilt (ihi a) (ilo b))
(ilt a b) => false if (ige (ilo a) (ihi b))
(ige a b) => false if (ilt (ihi a) (ilo b))
(ige a b) => true if (ige (ilo a) (ihi b))
(ieq a b) => false if (ior (ult (uhi a) (ulo b)) (ilt (ihi a) (ilo b)))
(ine a b) => true if (ior (ult (uhi a) (ulo b)) (ilt (ihi a) (ilo b)))
(ieq a b) => false if (ine (iand (ones a) (zeros b)) 0)
(ine a b) => true if (ine (iand (ones a) (zeros b)) 0)

; Sums and products that cannot overflow
(ult (iadd a b) a) => false if (uge (inot (uhi a)) (uhi b))
(uge (iadd a b) a) => true if (uge (inot (uhi a)) (uhi b))
(ult (iadd:once a #b) #c) => (ult a (isub c b)) if (uge c b) (uge (inot b) (uhi a))
(uge (iadd:once a #b) #c) => (uge a (isub c b)) if (uge c b) (uge (inot b) (uhi a))
(umul_high a b) => 0 if (ieq (umul_high (uhi a) (uhi b)) 0)

; Clamps that change nothing, and signs that are known
(umin a b) => a if (uge (ulo b) (uhi a))
(umax a b) => a if (uge (ulo a) (uhi b))
(imin a b) => a if (ige (ilo b) (ihi a))
(imax a b) => a if (ige (ilo a) (ihi b))
(iabs a) => a if (ige (ilo a) 0)
(iabs a) => (ineg a) if (ige 0 (ihi a))
(ishr a b) => (ushr a b) if (ige (ilo a) 0)
(ifind_msb a) => (ufind_msb a) if (ige (ilo a) 0)
(i2i a) => (u2u a) if (ige (ilo a) 0)
(idiv a b) => (udiv a b) if (ige (ilo a) 0) (ige (ilo b) 0)
(irem a b) => (umod a b) if (ige (ilo a) 0) (ige (ilo b) 0)
(imod a b) => (umod a b) if (ige (ilo a) 0) (ige (ilo b) 0)
(udiv a b) => 0 if (ult (uhi a) (ulo b))
(umod a b) => a if (ult (uhi a) (ulo b))

; Bits that are known. A Boolean `iand` or `ior` may be defined where its operand is not, so it stays.
(iand a b) => 0 if (ieq (ior (zeros a) (zeros b)) -1)
(iand a@N b) => a if (ine N 1) (ieq (ior (zeros a) (ones b)) -1)
(ior a@N b) => a if (ine N 1) (ieq (ior (ones a) (zeros b)) -1)
(iand (ior a b) #c) => (iand a c) if (ieq (iand (zeros b) c) c)
(iand (ixor a b) #c) => (iand a c) if (ieq (iand (zeros b) c) c)
(iand (iadd a b) #c) => (iand a c) if (ieq (iand c (iadd c 1)) 0) (ieq (iand (zeros b) c) c)
(ushr a #b) => 0 if (ieq (ushr (uhi a) b) 0)
(ushr (ior a b) #c) => (ushr a c) if (ieq (ushr (inot (zeros b)) c) 0)
(ishl (ior a b) #c) => (ishl a c) if (ieq (ishl (inot (zeros b)) c) 0)
(ubfe a #b #c) => 0 if (ieq (ubfe (inot (zeros a)) b c) 0)
(ubfe a #b #c) => (ushr a b) if (ieq (ubfe (inot (zeros a)) b c) (ushr (inot (zeros a)) b))
(ibfe a #b #c) => (ubfe a b c) if (ilt (ibfe (zeros a) b c) 0)
(ibfe a 0 #b) => a if (ieq (ibfe (ilo a) 0 b) (ilo a)) (ieq (ibfe (ihi a) 0 b) (ihi a))
(unpack64_high a) => 0 if (ieq (unpack64_high (uhi a)) 0)

; Integers that a float holds exactly
(f2i (i2f@32 a@32)) => a if (ige (ilo a) -0x1000000) (ige 0x1000000 (ihi a))
(f2i (u2f@32 a@32)) => a if (uge 0x1000000 (uhi a))
(f2u (i2f@32 a@32)) => a if (uge 0x1000000 (uhi a))
(f2u (u2f@32 a@32)) => a if (uge 0x1000000 (uhi a))

; Float comparisons that ranges decide
(flt a b) => false if (fge (flo a) (fhi b))
(flt a b) => true if (flt (fhi a) (flo b)) (number a) (number b)
(fge a b) => false if (flt (fhi a) (flo b))
(fge a b) => true if (fge (flo a) (fhi b)) (number a) (number b)
(feq a b) => false if (flt (fhi a) (flo b))
(fneu a b) => true if (flt (fhi a) (flo b))
(feq a a) => true if (number a)
(fneu a a) => false if (number a)
(inot (flt a b)) => (fge a b) if (number a) (number b)
(inot (fge a b)) => (flt a b) if (number a) (number b)

; Float ops that change nothing. A clamp that may be there to remove a NaN stays.
zero (fsat a) => a if (number a) (fge (flo a) 0.0) (fge 1.0 (fhi a))
zero (fmin a b) => a if (number a) (fge (flo b) (fhi a))
zero (fmax a b) => a if (number a) (fge (flo a) (fhi b))
(fsat a) => 0.0 if (fge 0.0 (fhi a))
(fsat a) => 1.0 if (number a) (fge (flo a) 1.0)
nan zero (fabs a) => a if (fge (flo a) 0.0)
nan zero (fabs a) => (fneg a) if (fge 0.0 (fhi a))
nan (ffloor a) => a if (whole a)
nan (fceil a) => a if (whole a)
nan (ftrunc a) => a if (whole a)
nan (fround_even a) => a if (whole a)
nan (ffract a) => 0.0 if (whole a)
(f2i (ffloor a)) => (f2i a) if (fge (flo a) 0.0)
)rules";

}  // namespace shrike::passes
