// Integer sums, products, quotients, minima and maxima. Constants move outward, where they meet and fold.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kIntegerRules = R"rules(
; Sums
(iadd a 0) => a
(isub a a) => 0
(isub a 0) => a
(isub 0 a) => (ineg a)
(isub a #b) => (iadd a (ineg b))
(iadd a (ineg a)) => 0
(iadd a (inot a)) => -1
(iadd (inot a) 1) => (ineg a)
(iadd (ineg a) -1) => (inot a)
(isub -1 a) => (inot a)
(iadd a (ineg b)) => (isub a b)
(isub a (ineg b)) => (iadd a b)
(iadd (isub a b) b) => a
(isub (iadd a b) b) => a
(isub a (iadd a b)) => (ineg b)
(isub a (isub a b)) => b
(isub (isub a b) a) => (ineg b)
(iadd (isub a b) (isub b c)) => (isub a c)
(isub (iadd a b) (iadd a c)) => (isub b c)
(isub (isub a b) (isub a c)) => (isub c b)
(isub (isub a c) (isub b c)) => (isub a b)
(isub (inot a) (inot b)) => (isub b a)
(iadd (iadd a #b) #c) => (iadd a (iadd b c))
(iadd (isub #a b) #c) => (isub (iadd a c) b)
(isub #a (iadd b #c)) => (isub (isub a c) b)
(isub #a (isub #b c)) => (iadd c (isub a b))
(iadd (inot a) #b) => (isub (isub b 1) a)
(isub #a (inot b)) => (iadd b (iadd a 1))
(iadd (iadd:once a #b) c) => (iadd (iadd a c) b)
(isub (iadd:once a #b) c) => (iadd (isub a c) b)
(isub a (iadd:once b #c)) => (iadd (isub a b) (ineg c))
(iadd (iand a b) (ior a b)) => (iadd a b)
(iadd (iand a b) (ixor a b)) => (ior a b)
(isub (ior a b) (iand a b)) => (ixor a b)
(isub (ior a b) (ixor a b)) => (iand a b)
(isub a (iand a #b)) => (iand a (inot b))
(iadd (iand a #b) (iand a #c)) => (iand a (ior b c)) if (ieq (iand b c) 0)

; Negation and magnitude
(ineg (ineg a)) => a
(ineg (isub a b)) => (isub b a)
(ineg (inot a)) => (iadd a 1)
(ineg (iadd:once a #b)) => (isub (ineg b) a)
(ineg (imul:once a #b)) => (imul a (ineg b))
(ineg (ushr a@N #b)) => (ishr a b) if (ieq b (isub N 1))
(ineg (ishr a@N #b)) => (ushr a b) if (ieq b (isub N 1))
(iabs (iabs a)) => (iabs a)
(iabs (ineg a)) => (iabs a)
(iabs (b2i a)) => (b2i a)
(iabs (iand a #b)) => (iand a b) if (ige b 0)
(iabs (ushr a@N #b)) => (ushr a b) if (ine (umod b N) 0)

; Products
(imul a 0) => 0
(imul a 1) => a
(imul a -1) => (ineg a)
(imul (imul a #b) #c) => (imul a (imul b c))
(imul (ishl a #b) #c) => (imul a (ishl c b))
(imul (ineg a) #b) => (imul a (ineg b))
(imul (iadd:once a #b) #c) => (iadd (imul a c) (imul b c))
(imul a #b) => (ishl a (find_lsb b)) if (ieq (bit_count b) 1)
(imul a #b) => (ineg (ishl a (find_lsb b))) if (ieq (bit_count (ineg b)) 1)
(imul (ineg a) (ineg b)) => (imul a b)
(imul (iabs a) (iabs a)) => (imul a a)
(imul a (ishl 1 b)) => (ishl a b)
(imul (b2i a) (b2i b)) => (b2i (iand a b))
(imul a (b2i b)) => (bcsel b a 0)
(iadd (imul:once a b) (imul:once a c)) => (imul a (iadd b c))
(isub (imul:once a b) (imul:once a c)) => (imul a (isub b c))
(iadd (imul:once a #b) a) => (imul a (iadd b 1))
(isub (imul:once a #b) a) => (imul a (isub b 1))
(umul_high a 0) => 0
(umul_high a 1) => 0
(umul_high a@N #b) => (ushr a (isub N (find_lsb b))) if (ieq (bit_count b) 1) (ine b 1)
(imul_high a 0) => 0
(imul_high a@N 1) => (ishr a (isub N 1))

; Quotients and remainders. opt_idiv_const takes the constant divisors.
(udiv 0 a) => 0
(idiv 0 a) => 0
(umod 0 a) => 0
(irem 0 a) => 0
(imod 0 a) => 0
(udiv a a) => (b2i (ine a 0))
(idiv a a) => (b2i (ine a 0))
(umod a a) => 0
(irem a a) => 0
(imod a a) => 0
(udiv a (ishl 1 b)) => (ushr a b)
(umod a (ishl 1 b)) => (iand a (iadd (ishl 1 b) -1))
(umod (umod a b) b) => (umod a b)
(irem (irem a b) b) => (irem a b)
(imod (imod a b) b) => (imod a b)
(udiv (umod a b) b) => 0
(irem a (ineg b)) => (irem a b)
(irem a (iabs b)) => (irem a b)

; Minima and maxima
(imin a a) => a
(imax a a) => a
(umin a a) => a
(umax a a) => a
(imin a smax) => a
(imin a smin) => smin
(imax a smin) => a
(imax a smax) => smax
(umin a -1) => a
(umin a 0) => 0
(umax a 0) => a
(umax a -1) => -1
(imin (imin a b) b) => (imin a b)
(imax (imax a b) b) => (imax a b)
(umin (umin a b) b) => (umin a b)
(umax (umax a b) b) => (umax a b)
(imin (imax a b) a) => a
(imax (imin a b) a) => a
(umin (umax a b) a) => a
(umax (umin a b) a) => a
(imin (imin a #b) #c) => (imin a (imin b c))
(imax (imax a #b) #c) => (imax a (imax b c))
(umin (umin a #b) #c) => (umin a (umin b c))
(umax (umax a #b) #c) => (umax a (umax b c))
(imin (imax a #b) #c) => c if (ige b c)
(imax (imin a #b) #c) => c if (ige c b)
(umin (umax a #b) #c) => c if (uge b c)
(umax (umin a #b) #c) => c if (uge c b)
(imax (imin (imax a #b) #c) #d) => (imin (imax a b) c) if (ige b d) (ige c d)
(umax (umin (umax a #b) #c) #d) => (umin (umax a b) c) if (uge b d) (uge c d)
(imax a (ineg a)) => (iabs a)
(imax a (iabs a)) => (iabs a)
(imin a (iabs a)) => a
(umin (iand a #b) #c) => (iand a b) if (uge c b)
(imin (iand a #b) #c) => (iand a b) if (ige b 0) (ige c b)
(imax (iand a #b) #c) => (iand a b) if (ige b 0) (ige 0 c)
(umin (ushr a #b) #c) => (ushr a b) if (uge c (ushr -1 b))
(imin (inot:once a) (inot:once b)) => (inot (imax a b))
(imax (inot:once a) (inot:once b)) => (inot (imin a b))
(umin (inot:once a) (inot:once b)) => (inot (umax a b))
(umax (inot:once a) (inot:once b)) => (inot (umin a b))
)rules";

}  // namespace shrike::passes
