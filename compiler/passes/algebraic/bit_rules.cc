// Bitwise logic, on integers and Booleans alike, then shifts and bit fields.
#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

constexpr std::string_view kBitRules = R"rules(
; And, or, exclusive or, not
(iand a a) => a
(iand a 0) => 0
(iand a -1) => a
(ior a a) => a
(ior a 0) => a
(ior a -1) => -1
(ixor a a) => 0
(ixor a 0) => a
(ixor a -1) => (inot a)
(inot (inot a)) => a
(iand a (inot a)) => 0
(ior a (inot a)) => -1
(ixor a (inot a)) => -1
(iand (iand a b) b) => (iand a b)
(ior (ior a b) b) => (ior a b)
(ixor (ixor a b) b) => a
(iand (ior a b) a) => a
(ior (iand a b) a) => a
(iand (iand a b) (inot a)) => 0
(ior (ior a b) (inot a)) => -1
(iand (ior (inot a) b) a) => (iand a b)
(ior (iand (inot a) b) a) => (ior a b)
(iand (ior a b) (inot a)) => (iand b (inot a))
(ior (iand a b) (inot a)) => (ior b (inot a))
(ior (ixor a b) a) => (ior a b)
(ior (iand a b) (ixor a b)) => (ior a b)
(ixor (iand a b) (ior a b)) => (ixor a b)
(ixor (ixor a b) (ixor a c)) => (ixor b c)
(iand (ior a b) (inot (iand a b))) => (ixor a b)
(ior (iand a (inot b)) (iand (inot a) b)) => (ixor a b)
(ior (iand a b) (iand a (inot b))) => a
(iand (ior a b) (ior a (inot b))) => a
(iand (iand a #b) #c) => (iand a (iand b c))
(ior (ior a #b) #c) => (ior a (ior b c))
(ixor (ixor a #b) #c) => (ixor a (ixor b c))
(ixor (inot a) #b) => (ixor a (inot b))
(inot (ixor a #b)) => (ixor a (inot b))
(iand (ior a #b) #c) => c if (ieq (iand b c) c)
(iand (ior a #b) #c) => (iand a c) if (ieq (iand b c) 0)
(iand (ixor a #b) #c) => (iand a c) if (ieq (iand b c) 0)
(ior (iand a #b) #c) => c if (ieq (iand b c) b)
(ior (iand a #b) #c) => (ior a c) if (ieq (ior b c) -1)
(ior (iand:once a b) (iand:once a c)) => (iand a (ior b c))
(ixor (iand:once a b) (iand:once a c)) => (iand a (ixor b c))
(iand (ior:once a b) (ior:once a c)) => (ior a (iand b c))
(iand (inot:once a) (inot:once b)) => (inot (ior a b))
(ior (inot:once a) (inot:once b)) => (inot (iand a b))
(ixor (inot a) (inot b)) => (ixor a b)
(inot (iand:once (inot a) b)) => (ior a (inot b))
(inot (ior:once (inot a) b)) => (iand a (inot b))
(inot (ixor:once (inot a) b)) => (ixor a b)
(inot (ineg a)) => (iadd a -1)
(inot (iadd:once a #b)) => (isub (inot b) a)

; Masks that change nothing, or leave nothing
(iand (ushr a #b) #c) => (ushr a b) if (ieq (ior c (inot (ushr -1 b))) -1)
(iand (ishl a #b) #c) => (ishl a b) if (ieq (ior c (inot (ishl -1 b))) -1)
(iand (ushr a #b) #c) => 0 if (ieq (iand c (ushr -1 b)) 0)
(iand (ishl a #b) #c) => 0 if (ieq (iand c (ishl -1 b)) 0)
(iand (ishr a #b) #c) => (ushr a b) if (ieq c (ushr -1 b))
(iand (ubfe a #b #c) #d) => (ubfe a b c) if (ieq (ior d (inot (ubfe -1 b c))) -1)
(iand (ibfe a #b #c) #d) => (ubfe a b c) if (ieq d (ubfe -1 b c))
(iand (ineg a) 1) => (iand a 1)
(iand (iadd a #b) #c) => (iand a c) if (ieq (iand c (iadd c 1)) 0) (ieq (iand b c) 0)
(iand (iadd (iand a #b) c) b) => (iand (iadd a c) b) if (ieq (iand b (iadd b 1)) 0)
(iand (imul (iand a #b) c) b) => (iand (imul a c) b) if (ieq (iand b (iadd b 1)) 0)

; Shifts, which take their count modulo the size
(ishl 0 a) => 0
(ushr 0 a) => 0
(ishr 0 a) => 0
(ishr -1 a) => -1
(ishl a@N #b) => a if (ieq (umod b N) 0)
(ushr a@N #b) => a if (ieq (umod b N) 0)
(ishr a@N #b) => a if (ieq (umod b N) 0)
(ishl a@N #b) => (ishl a (umod b N)) if (uge b N)
(ushr a@N #b) => (ushr a (umod b N)) if (uge b N)
(ishr a@N #b) => (ishr a (umod b N)) if (uge b N)
(ishl a@N (iand b #c)) => (ishl a b) if (ieq (umod c N) (isub N 1))
(ushr a@N (iand b #c)) => (ushr a b) if (ieq (umod c N) (isub N 1))
(ishr a@N (iand b #c)) => (ishr a b) if (ieq (umod c N) (isub N 1))
(ishl (ishl a@N #b) #c) => (ishl a (iadd b c)) if (ult (iadd (umod b N) (umod c N)) N)
(ishl (ishl a@N #b) #c) => 0 if (uge (iadd (umod b N) (umod c N)) N)
(ushr (ushr a@N #b) #c) => (ushr a (iadd b c)) if (ult (iadd (umod b N) (umod c N)) N)
(ushr (ushr a@N #b) #c) => 0 if (uge (iadd (umod b N) (umod c N)) N)
(ishr (ishr a@N #b) #c) => (ishr a (umin (iadd (umod b N) (umod c N)) (isub N 1)))
(ishr (ushr a@N #b) c) => (ushr (ushr a b) c) if (ine (umod b N) 0)
(ishr (iand a #b) c) => (ushr (iand a b) c) if (ige b 0)
(ushr (ishr a@N b) #c) => (ushr a c) if (ieq c (isub N 1))
(ushr (ishl a #b) b) => (iand a (ushr -1 b))
(ishl (ushr a #b) b) => (iand a (ishl -1 b))
(ishl (ishr a #b) b) => (iand a (ishl -1 b))
(ushr (iand a #b) #c) => 0 if (ieq (ushr b c) 0)
(ushr (iand a #b) #c) => (ushr a c) if (ieq (ushr b c) (ushr -1 c))
(ishl (iand a #b) #c) => (ishl a c) if (ieq (ishl b c) (ishl -1 c))
(ishl (imul:once a #b) #c) => (imul a (ishl b c))
(ishl (iadd:once a #b) #c) => (iadd (ishl a c) (ishl b c))
(iadd (ishl:once a c) (ishl:once b c)) => (ishl (iadd a b) c)
(isub (ishl:once a c) (ishl:once b c)) => (ishl (isub a b) c)
(iand (ishl:once a c) (ishl:once b c)) => (ishl (iand a b) c)
(ior (ishl:once a c) (ishl:once b c)) => (ishl (ior a b) c)
(ixor (ishl:once a c) (ishl:once b c)) => (ishl (ixor a b) c)
(iand (ushr:once a c) (ushr:once b c)) => (ushr (iand a b) c)
(ior (ushr:once a c) (ushr:once b c)) => (ushr (ior a b) c)
(ixor (ushr:once a c) (ushr:once b c)) => (ushr (ixor a b) c)

; Bit fields
(iand (ushr:once a@32 #b) #c) => (ubfe a b (bit_count c)) if (ieq (iand c (iadd c 1)) 0)
(ushr (ishl:once a@32 #b) #c) => (ubfe a (isub c b) (isub 32 c)) if (ult b c) (ult c 32)
(ishr (ishl:once a@32 #b) #c) => (ibfe a (isub c b) (isub 32 c)) if (uge c b) (ult c 32)
(ubfe a b 0) => 0
(ibfe a b 0) => 0
(ubfe 0 a b) => 0
(ibfe 0 a b) => 0
(ubfe a 0 #b) => (iand a (ubfe -1 0 b))
(ubfe a@N #b #c) => (ushr a b) if (uge c (isub N (umod b N)))
(ibfe a@N #b #c) => (ishr a b) if (uge c (isub N (umod b N)))
(ibfe (ibfe a b #c) 0 #d) => (ibfe a b c) if (uge d c)
(ibfe (iand a #b) #c #d) => (ibfe a c d) if (ieq (ibfe b c d) -1)
(ubfe (iand a #b) #c #d) => (ubfe a c d) if (ieq (ibfe b c d) -1)
(ubfe (bfi a b #c #d) c d) => (iand b (ubfe -1 c d))
(bfi a b c 0) => a
(bfi a@N b 0 #c) => b if (uge c N)
(bfi a (ubfe a c d) c d) => a
(bfi a #b #c #d) => (ior (iand a (bfi -1 0 c d)) (bfi 0 b c d))
(bfi 0 a #b #c) => (iand (ishl a b) (bfi 0 -1 b c))
(bfi a (iand b #c) #d #e) => (bfi a b d e) if (ieq (bfi -1 c d e) -1)

; Counting and finding bits
(bit_reverse (bit_reverse a)) => a
(bit_count (bit_reverse a)) => (bit_count a)
(bit_count (iand a@32 1)) => (iand a 1)
(find_lsb (ineg a)) => (find_lsb a)
(find_lsb (iabs a)) => (find_lsb a)
(find_lsb (ishl 1@N a)) => (iand a (isub N 1))
(ufind_msb (ishl 1@N a)) => (iand a (isub N 1))
(ifind_msb (inot a)) => (ifind_msb a)
)rules";

}  // namespace shrike::passes
