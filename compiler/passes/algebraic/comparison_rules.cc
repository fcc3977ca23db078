// Comparisons of integers and Booleans, and logic on them.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kComparisonRules = R"rules(
; Negations, and comparisons that are always decided
(inot (ieq a b)) => (ine a b)
(inot (ine a b)) => (ieq a b)
(inot (ilt a b)) => (ige a b)
(inot (ige a b)) => (ilt a b)
(inot (ult a b)) => (uge a b)
(inot (uge a b)) => (ult a b)
(ieq a a) => true
(ine a a) => false
(ilt a a) => false
(ige a a) => true
(ult a a) => false
(uge a a) => true
(ult a 0) => false
(uge a 0) => true
(ult -1 a) => false
(uge -1 a) => true
(ilt a smin) => false
(ige a smin) => true
(ilt smax a) => false
(ige smax a) => true

; Equality is the cheapest to reason about
(ult 0 a) => (ine a 0)
(uge 0 a) => (ieq a 0)
(ult a 1) => (ieq a 0)
(uge a 1) => (ine a 0)
(ult a -1) => (ine a -1)
(uge a -1) => (ieq a -1)

; Booleans
(ieq a true) => a
(ieq a false) => (inot a)
(ine a false) => a
(ine a true) => (inot a)
(ine a@1 b) => (ixor a b)
(ieq (inot a@1) b) => (ixor a b)
(ine (b2i a) 0) => a
(ieq (b2i a) 0) => (inot a)
(ieq (b2i a) 1) => a
(ine (b2i a) 1) => (inot a)
(ieq (b2i a) #b) => false if (ult 1 b)
(ine (b2i a) #b) => true if (ult 1 b)
(ilt 0 (b2i a)) => a
(ige 0 (b2i a)) => (inot a)
(ilt (b2i a) 0) => false
(ige (b2i a) 0) => true
(ieq (b2i a) (b2i b)) => (ieq a b)
(ine (b2i a) (b2i b)) => (ixor a b)

; Equality through an op that loses nothing
(ieq (iadd a #b) #c) => (ieq a (isub c b))
(ine (iadd a #b) #c) => (ine a (isub c b))
(ieq (isub #a b) #c) => (ieq b (isub a c))
(ine (isub #a b) #c) => (ine b (isub a c))
(ieq (ixor a #b) #c) => (ieq a (ixor b c))
(ine (ixor a #b) #c) => (ine a (ixor b c))
(ieq (ineg a) #b) => (ieq a (ineg b))
(ine (ineg a) #b) => (ine a (ineg b))
(ieq (inot a) #b) => (ieq a (inot b))
(ine (inot a) #b) => (ine a (inot b))
(ieq (isub a b) 0) => (ieq a b)
(ine (isub a b) 0) => (ine a b)
(ieq (ixor a b) 0) => (ieq a b)
(ine (ixor a b) 0) => (ine a b)
(ieq (iabs a) 0) => (ieq a 0)
(ine (iabs a) 0) => (ine a 0)
(ieq (bit_count a) 0) => (ieq a 0)
(ine (bit_count a) 0) => (ine a 0)
(ieq (iadd a b) a) => (ieq b 0)
(ine (iadd a b) a) => (ine b 0)
(ieq (iadd a b) (iadd a c)) => (ieq b c)
(ine (iadd a b) (iadd a c)) => (ine b c)
(ieq (ineg a) (ineg b)) => (ieq a b)
(ine (ineg a) (ineg b)) => (ine a b)
(ilt (inot a) (inot b)) => (ilt b a)
(ige (inot a) (inot b)) => (ige b a)
(ult (inot a) (inot b)) => (ult b a)
(uge (inot a) (inot b)) => (uge b a)

; Ranges that a mask, a shift, a minimum or a maximum implies
(ieq (iand a #b) #c) => false if (ine (iand b c) c)
(ine (iand a #b) #c) => true if (ine (iand b c) c)
(ieq (ior a #b) #c) => false if (ine (ior b c) c)
(ine (ior a #b) #c) => true if (ine (ior b c) c)
(ieq (iand a #b) b) => (ine (iand a b) 0) if (ieq (bit_count b) 1)
(ine (iand a #b) b) => (ieq (iand a b) 0) if (ieq (bit_count b) 1)
(ine (iand a smin) 0) => (ilt a 0)
(ieq (iand a smin) 0) => (ige a 0)
(ieq (ushr:once a #b) 0) => (ult a (ishl 1 b))
(ine (ushr:once a #b) 0) => (uge a (ishl 1 b))
(ult (iand a #b) #c) => true if (ult b c)
(uge (iand a #b) #c) => false if (ult b c)
(ilt (iand a #b) #c) => true if (ige b 0) (ilt b c)
(ige (iand a #b) #c) => false if (ige b 0) (ilt b c)
(ilt (iand a #b) 0) => false if (ige b 0)
(ige (iand a #b) 0) => true if (ige b 0)
(ult (ushr a #b) #c) => true if (ult (ushr -1 b) c)
(uge (ushr a #b) #c) => false if (ult (ushr -1 b) c)
(ilt (ishr a b) 0) => (ilt a 0)
(ige (ishr a b) 0) => (ige a 0)
(ult (umin a #b) #c) => true if (ult b c)
(uge (umin a #b) #c) => false if (ult b c)
(ilt (imin a #b) #c) => true if (ilt b c)
(ige (imin a #b) #c) => false if (ilt b c)
(ilt (imax a #b) #c) => false if (ige b c)
(ige (imax a #b) #c) => true if (ige b c)
(ilt (imin a b) a) => (ilt b a)
(ilt a (imax a b)) => (ilt a b)
(ilt a (imin a b)) => false
(ilt (imax a b) a) => false
(ult (umin a b) a) => (ult b a)
(ult a (umax a b)) => (ult a b)
(ult a (umin a b)) => false
(ult (umax a b) a) => false
(ieq (find_lsb a) -1) => (ieq a 0)
(ine (find_lsb a) -1) => (ine a 0)
(ieq (ufind_msb a) -1) => (ieq a 0)
(ine (ufind_msb a) -1) => (ine a 0)

; Two comparisons that are one
(iand (ieq a b) (ine a b)) => false
(ior (ieq a b) (ine a b)) => true
(iand (ilt a b) (ige a b)) => false
(ior (ilt a b) (ige a b)) => true
(iand (ult a b) (uge a b)) => false
(ior (ult a b) (uge a b)) => true
(iand (ilt a b) (ilt b a)) => false
(iand (ult a b) (ult b a)) => false
(ior (ilt a b) (ilt b a)) => (ine a b)
(ior (ult a b) (ult b a)) => (ine a b)
(iand (ige a b) (ige b a)) => (ieq a b)
(iand (uge a b) (uge b a)) => (ieq a b)
(ior (ilt a b) (ieq a b)) => (ige b a)
(ior (ult a b) (ieq a b)) => (uge b a)
(iand (ige a b) (ine a b)) => (ilt b a)
(iand (uge a b) (ine a b)) => (ult b a)
(iand (ieq a #b) (ieq a #c)) => false if (ine b c)
(ior (ine a #b) (ine a #c)) => true if (ine b c)
(iand (ieq a #b) (ine a #c)) => (ieq a b) if (ine b c)
(iand (ilt a #b) (ilt a #c)) => (ilt a (imin b c))
(ior (ilt a #b) (ilt a #c)) => (ilt a (imax b c))
(iand (ige a #b) (ige a #c)) => (ige a (imax b c))
(ior (ige a #b) (ige a #c)) => (ige a (imin b c))
(iand (ult a #b) (ult a #c)) => (ult a (umin b c))
(ior (ult a #b) (ult a #c)) => (ult a (umax b c))
(iand (uge a #b) (uge a #c)) => (uge a (umax b c))
(ior (uge a #b) (uge a #c)) => (uge a (umin b c))
(iand (ige a 0) (ilt a #b)) => (ult a b) if (ige b 0)
(ior (ilt a 0) (ige a #b)) => (uge a b) if (ige b 0)
)rules";

}  // namespace shrike::passes
