// Selects. The side not chosen may be undefined, so no rule lets it reach the result.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kSelectRules = R"rules(
(bcsel true a b) => a
(bcsel false a b) => b
(bcsel a b b) => b
(bcsel (inot a) b c) => (bcsel a c b)
(bcsel a true false) => a
(bcsel a false true) => (inot a)
(bcsel a a b) => (bcsel a true b)
(bcsel a b a) => (bcsel a b false)
(bcsel a true b) => (ior a b)
(bcsel a b false) => (iand a b)
(bcsel a false b) => (iand (inot a) b)
(bcsel a b true) => (ior (inot a) b)
(bcsel a (inot b@1) b) => (ixor a b)
(bcsel a (bcsel a b c) d) => (bcsel a b d)
(bcsel a b (bcsel a c d)) => (bcsel a b d)
(bcsel a (bcsel:once b c d) d) => (bcsel (iand a b) c d)
(bcsel a c (bcsel:once b c d)) => (bcsel (ior a b) c d)

; Selects that the comparison makes needless
(bcsel (ieq a b) a b) => b
(bcsel (ine a b) a b) => a
(bcsel (ilt a b) a b) => (imin a b)
(bcsel (ilt a b) b a) => (imax a b)
(bcsel (ige a b) a b) => (imax a b)
(bcsel (ige a b) b a) => (imin a b)
(bcsel (ult a b) a b) => (umin a b)
(bcsel (ult a b) b a) => (umax a b)
(bcsel (uge a b) a b) => (umax a b)
(bcsel (uge a b) b a) => (umin a b)
(bcsel (ilt a 0) (ineg a) a) => (iabs a)
(bcsel (ige a 0) a (ineg a)) => (iabs a)
(bcsel (ilt 0 a) a (ineg a)) => (iabs a)
(bcsel (ilt a@32 0) -1 0) => (ishr a 31)
(bcsel (ieq a 0) -1 (find_lsb a)) => (find_lsb a)
(bcsel (ine a 0) (find_lsb a) -1) => (find_lsb a)
(bcsel (ieq a 0) -1 (ufind_msb a)) => (ufind_msb a)
(bcsel (ine a 0) (ufind_msb a) -1) => (ufind_msb a)
(bcsel a 1@32 0) => (b2i a)
(bcsel a 1.0@32 0.0) => (b2f a)

; An op that both sides share
(bcsel a (iadd:once b c) (iadd:once b d)) => (iadd b (bcsel a c d))
(bcsel a (imul:once b c) (imul:once b d)) => (imul b (bcsel a c d))
(bcsel a (iand:once b c) (iand:once b d)) => (iand b (bcsel a c d))
(bcsel a (ior:once b c) (ior:once b d)) => (ior b (bcsel a c d))
(bcsel a (ixor:once b c) (ixor:once b d)) => (ixor b (bcsel a c d))
(bcsel a (ineg:once b) (ineg:once c)) => (ineg (bcsel a b c))
(bcsel a (fneg:once b) (fneg:once c)) => (fneg (bcsel a b c))

; An op on a choice of constants
(ieq (bcsel a #b #c) #d) => (bcsel a (ieq b d) (ieq c d))
(ine (bcsel a #b #c) #d) => (bcsel a (ine b d) (ine c d))
(ilt (bcsel a #b #c) #d) => (bcsel a (ilt b d) (ilt c d))
(ige (bcsel a #b #c) #d) => (bcsel a (ige b d) (ige c d))
(ult (bcsel a #b #c) #d) => (bcsel a (ult b d) (ult c d))
(uge (bcsel a #b #c) #d) => (bcsel a (uge b d) (uge c d))
(feq (bcsel a #b #c) #d) => (bcsel a (feq b d) (feq c d))
(fneu (bcsel a #b #c) #d) => (bcsel a (fneu b d) (fneu c d))
(flt (bcsel a #b #c) #d) => (bcsel a (flt b d) (flt c d))
(flt #d (bcsel a #b #c)) => (bcsel a (flt d b) (flt d c))
(iadd (bcsel:once a #b #c) #d) => (bcsel a (iadd b d) (iadd c d))
(imul (bcsel:once a #b #c) #d) => (bcsel a (imul b d) (imul c d))
(iand (bcsel:once a #b #c) #d@N) => (bcsel a (iand b d) (iand c d)) if (ine N 1)
(ior (bcsel:once a #b #c) #d@N) => (bcsel a (ior b d) (ior c d)) if (ine N 1)
(ishl (bcsel:once a #b #c) #d) => (bcsel a (ishl b d) (ishl c d))
(fadd (bcsel:once a #b #c) #d) => (bcsel a (fadd b d) (fadd c d))
(fmul (bcsel:once a #b #c) #d) => (bcsel a (fmul b d) (fmul c d))
(i2f (bcsel:once a #b #c)) => (bcsel a (i2f b) (i2f c))
(u2f (bcsel:once a #b #c)) => (bcsel a (u2f b) (u2f c))
)rules";

}  // namespace shrike::passes
