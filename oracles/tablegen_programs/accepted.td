// Programs that llvm-tblgen accepts, each under a "// ---" title. They cover what the
// installed LLVM and MLIR files do not. Our records must equal llvm-tblgen's.

// --- names that start with digits
def 4x; def 0xg; def 0b2; def 1_a;
def X { list<int> l = [0x1F, -3, +4, 0xFFFFFFFFFFFFFFFF, 18446744073709551615, 007]; }
// --- comments nest and code does not
/* a /* b */ c */ def X { code c = [{ /* "a" // ]} }]; string s = "a" "b\t\"\\\'\n"; }
// --- preprocessor
#define A
#ifdef A
def Yes;
#ifndef A // comment
this " does not lex
#else
def Inner;
#endif
#else
#define B
def No;
#endif
/* first */ #ifdef B
def Never;
#endif
// --- directive beside a paste
def X { string s = "a"
#ifndef A
# "b"
#endif
#ifdefined;
code c = [{
#endif
}]; }
// --- trailing paste
foreach i = 0...1 in { def X#i# { string s = "a" # i #; } def Y#i#; }
class C; def Z#1# : C; defvar l = [1] #; def W { list<int> m = l; }
// --- globals are text right of a paste
defvar v = "q"; def a; def X { string s = "a" # v; string t = v # a # 1 # 0b11; }
def v # w;
// --- list paste
defvar l = [3]; def X { list<int> a = [1] # [2] # l # []; }
// --- bit ranges
class I { bits<32> Inst = 0; bits<5> Rd; bits<2> Index; bit one; }
def X : I { let Inst{20-16} = Rd; let Inst{0-1} = Index; let Inst{31} = {Index{1}};
  let Inst{5, 7...6} = 0b101; let Inst{9} = one; let Inst{12...10} = -1; }
let Inst<3-0> = 9, Rd = 3 in def Y : I { let Inst{8-4} = Rd; }
// --- bit selection
defvar n = 0x1234;
def X { bits<4> a = n{7-4}; bits<4> b = n{4-7}; bits<8> c = {a, b}; bit d = c{3};
  int e = c; bits<3> f = {1, ?, d}; bits<2> g = f{2, 1}; bits<0> h = {}; bits<70> w = -1; }
// --- unset arguments give unset bits
class A<bits<2> t, bit u> { bits<2> a = t; bits<3> b = {t, u}; }
def X : A<?, ?>; def Y : A<{1, ?}, 1>;
class F { bits<2> f; } def Z : F, A<f, f{0}>;
// --- slices
defvar l = [10, 11, 12, 13];
def X { int a = l[1]; list<int> b = l[1,]; list<int> c = l[3...1, 0]; list<int> d = l[0-2];
  list<int> e = l[[2, 2]]; list<int> g = l[!add(1, 1)...3]; }
class S<int i> { list<int> m = l[0...i, i]; } def Y : S<2>;
// --- named arguments
class A<int a, int b = !add(a, 1), string c = NAME> { int x = a; int y = b; string z = c; }
def X : A<1, c = "c">; def Y : A<b = 5, a = 2>; def Z { A v = A<"a" = 3, c = "">; }
multiclass M<int a = 1, int b = 2> { def _m : A<a, b = b>; } defm W : M<b = 7>;
// --- field keyword
def op; def X { int q; field int r = q; field list<int> l = [q, 1]; field dag d = (op q:$n);
  field bits<2> b = q; field string s = "a" # q; }
// --- NAME
class A { string n = NAME; } class B : A { string m = NAME # "!"; }
multiclass M { def _a : B; def b_ # NAME : B; def NAME : B; def "" # _c : B; }
multiclass N { defm _n : M; defm pre # NAME : M; }
defm X : N; def Y : B;
// --- anonymous defs and defms
class A<int i> { int v = i; string n = NAME; }
multiclass M<int i> { def : A<i>; def _x : A<i>; }
def : A<5>; def : A<5>; defm : M<1>; defm : M<2>; foreach i = [7, 8] in def : A<i>;
def ? : A<9>; defm "" : M<3>;
// --- multiclass inheritance and classes after a defm
class T<int t> { int tag = t; } class A { int v = 0; }
multiclass M<int i> { let v = i in def _m : A; }
multiclass N<int i> : M<!add(i, 1)> { def _n : A; } multiclass O : N<4>;
let v = 9 in defm X : O, T<3>; defm Y : M<1>, T<2>;
multiclass P<list<int> l> { foreach i = l in def _#i : A; }
multiclass Q<list<int> l> { let v = 2 in defm q : P<l>, T<!size(l)>; } defm Z : Q<[1, 2]>;
// --- late binding
class A<int x> { int a = x; int b = !mul(a, 2); } class C { int c = 1; }
class B : C, A<c>; def X : B { let c = 5; } def Y : B { let a = 7; }
// --- foreach forms
foreach i = {0-2, 9...7} in def A#i; foreach i = 3-1 in def B#i; foreach i = 4 in def C#i;
foreach i = []<int> in def D#i; foreach l = [[1], [2, 3]] in foreach j = l in def E#j;
foreach i = [1] in foreach i = [2] in def F#i;
// --- if and else
multiclass M<int i> { if !eq(i, 0) then def _z; else if !eq(i, 1) then { defvar v = 3; def _#v; } else def _m; }
defm A : M<0>; defm B : M<1>; defm C : M<2>; if 0 then if 1 then def D; else def E;
class T; def t : T; if !exists<T>("t") then def F; foreach n = ["t", "u"] in if !exists<T>(n) then def G#n;
// --- defset and deftype
class A; deftype L = list<int>; deftype W = bits<2>; deftype V = W;
defset list<A> all = { def a : A; defset list<A> some = { foreach i = 0...1 in def b#i : A; } def : A; }
def X { list<A> l = all; list<A> s = some; L m = [1]; V w = 2; }
// --- defvar scopes
defvar v = 1; class A<int t> { defvar v = !add(t, 1); int a = v; }
foreach i = [5] in { defvar v = i; def X : A<v>; } def Y { int a = v; }
let a = 4 in { defvar v = 7; def Z : A<v> { int b = v; } }
// --- defvar under a let without braces
let a = 1 in defvar v = 2;
def X { int a = v; }
// --- a field hides an argument
class A { int x = 1; } class B<int x> : A { int y = x; } def X : B<2>;
// --- a def names itself
class T { T self; } def any : T { let self = any; dag d = (any any); }
multiclass M { def _a : T { let self = !cast<T>(NAME # "_a"); } } defm X : M;
// --- forward declarations
class B; class A { list<B> l = []; } class B { int i = 1; } def b : B; def X : A { let l = [b]; }
// --- diamonds and repeated fields
class A { int a = 1; } class B : A { let a = 2; } class C : A; class D { bit a = 0; }
def X : B, C; def Y : C, B; def Z : B, D; def W : A { int a; } def V : A { bit a = 0; }
// --- recursion
class Sum<int n> { int r = !if(n, !add(n, Sum<!sub(n, 1)>.r), 0); }
def X { int a = Sum<300>.r; }
// --- an index out of range in a class value
class P<list<int> l, int i> { int e = l[i]; int r = !if(!lt(i, !size(l)), e, -1); }
def X { int a = P<[1], 3>.r; P p = P<[1], 3>; }
// --- integers
defvar big = 9223372036854775807;
def X { list<int> l = [!add(big, 1), !mul(big, big), !sub(!sub(0, big), 2), !div(-7, 2), !div(7, -2),
  !shl(1, 63), !sra(-8, 1), !srl(-8, 1), !xor(5, 3, 1), !and(7, 6, 3), !or(1, 2, 4), !logtwo(9),
  !not(5), !add(0b11, true)]; }
// --- strings
def X { list<string> s = [!substr("abcdef", 2), !substr("abc", 3, 9), !toupper("aé1"), !tolower("AÉ"),
  !subst("aa", "b", "aaaaa"), !interleave([1, 2], "-"), !interleave([]<string>, "x"), !substr("éa", 2)];
  list<int> i = [!size("é"), !find("éab", "b"), !find("ab", "c"), !find("ab", "", 2), !lt("Z", "a"), !ge("é", "z")]; }
// --- regular expressions
def X { list<bit> m = [!match("ab12", "^[[:alpha:]]+[[:digit:]]{2}$"), !match("a", "\\d"), !match("d", "\\d"),
  !match("a]", "[]a]{2}"), !match("a-", "^[a-]*$"), !match("abab", "^(ab)\\1$"), !match("a\nb", "a.b"),
  !match("a\n", "a$"), !match("x{", "x{"), !match("ac", "^(a|b)(c)?$"), !match("a b", "[[:<:]]b"), !match("\\", "[\\]")]; }
// --- repr
class B { field int f = 1; } def op;
def a : B { bits<2> b = {1, ?}; code c = [{x}]; dag d = (op:$o 1:$a, $b); list<string> l = ["s"]; }
def X { list<string> r = [!repr(a), !repr([a]), !repr(?), !repr("a" # [{b}]), !repr(0b10), !repr((op))]; }
// --- lists
class A; def a : A; def b : A;
def X { list<int> f = !listflatten([[1], []<int>, [2, 3]]); list<A> r = !listremove([a, b, a], [a]);
  list<list<int>> s = !listsplat([1], 2); list<int> g = !range(5, 0, -2); list<int> h = !range(["a", "b"]);
  list<int> e = !range(3, 1); list<int> t = !tail([1]); list<int> u = [1, ?,]; list<bits<2>> w = [1, 2]; }
// --- dags
class O; def a : O; def b : O; defvar d = (a:$top 1:$x, "s":$y, $z, (a b));
def X { dag c = !con(d, (? 2), (a:$other)); dag n = !dag(a, [1, 2], ["p", ?]); dag m = !dag(a, ?, ["p"]);
  dag o = !setdagop(d, b); dag p = !setdagopname(d, "new"); dag q = !setdagarg(d, "y", [1]);
  dag r = !setdagname(d, 0, ?); string s = !getdagname(d, 2); string t = !getdagname(d, 3);
  int u = !getdagarg<int>(d, "x"); int v = !getdagarg<int>(d, 1); O w = !getdagop<O>(d);
  string x = !getdagopname(d); int y = !size(d); dag z = !foreach(e, (a b, (b a)), !subst(a, b, e)); }
// --- lookups by name
class A; class B; def r10 : A; def r2 : A; def q : B;
def X : A { list<A> all = !instances<A>(); list<A> some = !instances<A>("1"); bit own = !exists<A>("X");
  list<bit> e = [!exists<A>("r2"), !exists<A>("q"), !exists<A>("later")]; }
def later : A; defvar now = !instances<A>(); def Y { list<A> l = now; }
// --- isa and initialized
class A; class B : A; def a : A; def b : B;
class T<A x, int i> { bit is = !isa<B>(x); bit set = !initialized(i); int c = !if(is, 1, 2); }
def X : T<a, ?>; def Y : T<b, 1>;
// --- cond and foldl
class C<int i> { string s = !cond(!lt(i, 0): "neg", !eq(i, 0): "zero", true: "pos",); bits<2> b = !cond(i: 1, true: 0b10);
  list<int> r = !foldl([]<int>, !range(i), acc, x, [x] # acc); }
def X : C<-1>; def Y : C<0>; def Z : C<3>;
// --- nested loops
class C<list<int> l> { list<list<int>> r = !foreach(x, l, !foreach(y, [x, 1], !add(x, y))); }
def X : C<[4, 5]>;
// --- one name for both variables of a foldl
def X { int l = !foldl(0, [1, 2], v, v, v); }
// --- a loop variable captures a field
class A { int i = 5; int j = i; } foreach i = [1] in def X : A { int k = !add(i, 1); }
// --- a list field has the type of what it holds
class A; class B : A { int b = 1; } def b : B; class H<list<A> l> { list<A> all = l; } def h : H<[b]>;
def X { list<list<B>> l = [h.all]; list<int> m = !foreach(e, h.all, e.b); }
// --- a constant case ends a cond
class A<int i> { int a = !cond(true: 1, true: !div(1, i)); } def X : A<0>;
// --- a cond that is stuck on a constant
class A<bit b> { int a = !cond(b: 1, true: 2); } def X : A<?>;
// --- class values in a branch that a field decides
class V<int i> { int v = i; } class A<int i> { bit c = 1; int a = !if(c, V<i>.v, V<!add(i, 1)>.v); } def X : A<1>;
// --- a lookup in the argument of a class value
class V<int i> { int v = i; } def X { int a = V<!exists<V>("later")>.v; }
// --- assertions that hold, and dumps
class A<int i> { assert !gt(i, 0), "positive"; dump "made " # NAME; }
multiclass M<int i> { assert i, "set"; def _a : A<i>; } defm X : M<1>; assert 0b1, "x"; dump X_a;
// --- instructions and patterns
class Reg; def V64 : Reg; def V128 : Reg; def ins; def outs; def set; class VT; def v8i8 : VT; def v16i8 : VT;
class Node; def add : Node; def null_frag : Node;
class Inst<dag o, dag i, string asm> { field bits<32> Inst; dag Out = o; dag In = i; string Asm = asm; list<dag> Pattern = []; }
class Pat<dag from, dag to> { dag From = from; dag To = to; }
class ThreeSame<bit Q, bit U, bits<2> size, bits<5> opc, Reg r, string asm, list<dag> p>
    : Inst<(outs r:$Rd), (ins r:$Rn, r:$Rm), asm # "\t$Rd, $Rn, $Rm"> {
  bits<5> Rd; bits<5> Rn; bits<5> Rm; let Pattern = p;
  let Inst{31} = 0; let Inst{30} = Q; let Inst{29} = U; let Inst{28-24} = 0b01110; let Inst{23-22} = size;
  let Inst{20-16} = Rm; let Inst{15-11} = opc; let Inst{9-5} = Rn; let Inst{4-0} = Rd;
}
multiclass Vector<bit U, bits<5> opc, string asm, Node n = null_frag> {
  def v8i8 : ThreeSame<0, U, 0b00, opc, V64, asm, [(set (v8i8 V64:$Rd), (n V64:$Rn, V64:$Rm))]>;
  def v16i8 : ThreeSame<1, U, {0, ?}, {opc{4-1}, 1}, V128, asm, []> { bits<2> idx; let Inst{22} = idx{1}; let Rm{4} = 0; }
}
multiclass Pats<string inst, Node n> {
  foreach t = [v8i8, v16i8] in
    def : Pat<(t (n t:$a, t:$b)), (!cast<Inst>(inst # t) $a, $b)>;
}
defm ADD : Vector<0, 0b10000, "add", add>; defm SUB : Vector<1, 16, "sub">; defm : Pats<"ADD", add>;
// --- a defvar hides a loop variable
foreach i = [1, 5] in { defvar i = !add(i, 1); def X#i { int v = i; } }
// --- a disabled define is not read
#ifdef A
#define
#define B 1
#endif
def X;
// --- a nameless defm in a loop keeps the first named def
multiclass M<int i> { def _a { int v = i; } } foreach i = 0...2 in defm : M<i>;
