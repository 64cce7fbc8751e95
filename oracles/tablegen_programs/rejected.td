// Programs that llvm-tblgen rejects, each under a "// ---" title. We must reject them at
// the same line, both as written and with one token on each line.

// --- missing semicolon
def X { int a = 1 int b = 2; }
// --- semicolon after a body
def X { } ; def Y;
// --- unclosed body
def X { int a;
// --- trailing comma in a dag
def a; def X { dag d = (a 1,); }
// --- trailing comma in arguments
class A<int i>; def X : A<1,>;
// --- dag without an operator
def X { dag d = (1 2); }
// --- paste without a right side
def X { list<string> s = ["a" #]; }
// --- keyword as a name
def X { int in; }
// --- number too large
def X { int a = 18446744073709551616; }
// --- number too small
def X { int a = -9223372036854775809; }
// --- bad escape
def X { string s = "a\q"; }
// --- stray character
def X { int a = @; }
// --- unknown operator
def X { int a = !plus(1, 2); }
// --- operator without its type
def X { int a = !cast(1); }
// --- operator with a type
def X { int a = !add<int>(1, 2); }
// --- unknown class
def X : Missing<1>;
// --- unknown class of a value
def X { int a = Missing<1>.a; }
// --- unknown type
def X { Missing a; }
// --- unknown name
def X { int a = missing; }
// --- unknown field in a body
def X { let a = 1; }
// --- unknown field in an outer let
let a = 1 in def X;
// --- unknown field of a record
def a; def X { int i = a.b; }
// --- unknown multiclass
defm X : Missing<1>;
// --- multiclass in a def
multiclass M { def a; } def X : M;
// --- class first in a defm
class A; defm X : A;
// --- multiclass after a class
class A; multiclass M { def a; } multiclass N { def b; } defm X : M, A, N;
// --- def twice
def X; def X { int a; }
// --- def twice through a defm
multiclass M { def a; } def Xa; defm X : M;
// --- def twice in a loop
foreach i = [1, 2] in def X;
// --- class twice
class A { int a; } class A { int b; }
// --- multiclass twice
multiclass M { def a; } multiclass M { def b; }
// --- superclass twice
class A; class B : A; def X : B, A;
// --- argument declared twice
class A<int a, int a>;
// --- NAME as a field
def X { string NAME = "a"; }
// --- NAME as an argument
class A<string NAME>;
// --- NAME in a plain def
def X { string s = NAME; }
// --- missing argument
class A<int a, int b>; def X : A<1>;
// --- missing argument of a value
class A<int a, int b>; def X { A a = A<1>; }
// --- missing argument of a multiclass
multiclass M<int i> { def a; } defm X : M;
// --- an unset default is no default
class A<int a = ?>; def X : A;
// --- a default that is an open foldl is no default
class A<list<int> l, int s = !foldl(0, l, a, b, b)>; def X : A<[1]>;
// --- too many arguments
class A<int a>; def X : A<1, 2>;
// --- argument of the wrong type
class A<int a, int b>; def X : A<"s", 2>;
// --- argument of the wrong class
class B; def c; class A<B b>; def X { A a = A<c>; }
// --- default of the wrong type
class A<int a = "s">;
// --- unknown named argument
class A<int a>; def X : A<b = 1>;
// --- argument given twice
class A<int a, int b = 1>; def X : A<1, a = 2>;
// --- positional after named
class A<int a, int b>; def X : A<a = 1, 2>;
// --- unset named argument
class A<int a>; def X : A<a = ?>;
// --- field of the wrong type
def X { int a = "s"; }
// --- let of the wrong type
class A { int a; } def X : A { let a = "s"; }
// --- outer let of the wrong type
class A { int a; } let a = "s" in def X : A;
// --- inherited fields clash
class A { int a = 1; } class B { string a = "s"; } def X : A, B;
// --- field assigned to itself
class A { int a; } def X : A { let a = a; }
// --- field declared as itself
def X { int a = a; }
// --- fields in a cycle
def X { int a; int b = a; let a = b; }
// --- reading an unset field
def X { int a; int b = !add(a, 1); }
// --- reading a field through the own name
class A { int a = 1; } def X : A { int b = X.a; }
// --- number too wide for bits
def X { bits<2> b = 4; }
// --- argument too wide for bits
class A<int i> { bits<2> b = i; } def X : A<4>;
// --- number that is no bit
class A<int i> { bit b = !if(i, i, !eq(i, 0)); } def X : A<4>;
// --- bit out of range in a let
def X { bits<2> b; let b{2} = 1; }
// --- bit set twice
def X { bits<2> b; let b{0, 0} = 1; }
// --- bits of an int field
def X { int b; let b{0} = 1; }
// --- wrong number of bits
def X { bits<4> b; let b{1-0} = 0b111; }
// --- bit out of range in a value
def X { bits<2> b = 1; bit c = b{2}; }
// --- range that is not constant
class A<int i> { bits<2> b = 1; bit c = b{i}; }
// --- range end that is not constant
class A<int i> { bits<2> b = 1; bit c = b{0...i}; }
// --- negative range
foreach i = -1...2 in def X#i;
// --- range without a separator
foreach i = {1 2} in def X#i;
// --- index out of range
defvar l = [1]; def X { int a = l[1]; }
// --- mixed list
def X { list<int> l = [1, "a", 2]; }
// --- list of the wrong type
def X { list<int> l = ["a", "b"]; }
// --- list with the wrong stated type
defvar l = ["a"]<int>;
// --- list without a type
defvar l = []; def X;
// --- list for a number
def X { int i = [1]; }
// --- foreach over a string
foreach i = "a" in def X;
// --- foreach over an unresolved list
class A; foreach i = [[1]][2] in def X;
// --- if on a string
if "a" then def X;
// --- class in a loop
foreach i = [1] in class A;
// --- class in a multiclass
multiclass M { class A; }
// --- class under a let in a multiclass
multiclass M { let a = 1 in class A; }
// --- defset in a multiclass
class A; multiclass M { defset list<A> s = { } }
// --- empty multiclass
multiclass M { } def X;
// --- multiclass without a body
multiclass M; def X;
// --- defset that is no list
defset int s = { }
// --- def of the wrong class in a defset
class A; defset list<A> s = { def X; }
// --- defset over a def
class A; def s; defset list<A> s = { }
// --- deftype twice
deftype T = int; deftype T = bit;
// --- deftype of a class
class A; deftype T = A;
// --- class over a deftype
deftype T = int; class T;
// --- global twice
defvar v = 1; defvar v = 2;
// --- global over a def
def v; defvar v = 2;
// --- local twice
def X { defvar v = 1; defvar v = 2; }
// --- local over a field
def X { int v; defvar v = 2; }
// --- field over a local
def X { defvar v = 2; int v; }
// --- loop variable over a field
def X { int v; list<int> l = !foreach(v, [1], v); }
// --- accumulator over a field
def X { int v; int l = !foldl(0, [1], v, w, v); }
// --- nested loops that share a name
defvar l = !foreach(x, [1], !foreach(x, [2], x));
// --- loop variable assigned to its namesake
class A { int i; } foreach i = [1] in let i = i in def X : A;
// --- multiclass in a loop
foreach i = [1] in multiclass M { def a; }
// --- list literal where a number is expected
def X { int i = [1, 2][1]; }
// --- number for a variable
def X { list<int> l = !foreach(1, [1], 2); }
// --- local out of scope
foreach i = [1] in { defvar v = 1; } def X { int a = v; }
// --- name that is no string
def 1 { }
// --- failed assertion
assert !eq(1, 2), "no";
// --- failed assertion in a class
class A<int i> { assert i, "no"; } def X : A<0>;
// --- failed assertion in a class value
class A<int i> { assert i, "no"; } def X { A a = A<0>; }
// --- failed assertion in a multiclass
multiclass M<int i> { assert i, "no"; def a; } defm X : M<0>;
// --- assertion on a string
assert "a", "no";
// --- dump of a number
dump 1; def X { int a = b; }
// --- cast to a missing def
class A; def X { A a = !cast<A>("later"); } def later : A;
// --- cast to the wrong class
class A; def b; def X { A a = !cast<A>("b"); }
// --- division by zero
class A<int i> { int a = !div(1, i); } def X : A<0>;
// --- division by zero in a class
class A { int a = !div(1, 0); }
// --- division by zero in a class value
class A<int i> { int a = !div(1, i); } def X { int b = A<0>.a; }
// --- division by zero in a multiclass
class A<int i> { int a = !div(1, i); } multiclass M<int i> { def a : A<i>; } defm X : M<0>;
// --- division by zero in a replaced value
class A<int i> { int a = !div(1, i); } def X : A<0> { let a = 1; }
// --- division by zero in a constant branch
def X { int a = !if(1, 1, !div(1, 0)); }
// --- division by zero in a branch that a field decides
class A<int i> { bit c = 1; int a = !if(c, 1, !div(1, i)); } def X : A<0>;
// --- division by zero in a loop over nothing
class A<int i> { list<int> l = []; list<int> a = !foreach(x, l, !div(1, i)); } def X : A<0>;
// --- division by zero in a later case
class A<int i> { int a = !cond(!not(i): 1, true: !div(1, i)); } def X : A<0>;
// --- division that overflows
def X { int a = !div(-9223372036854775808, -1); }
// --- shift too far
def X { int a = !shl(1, 64); }
// --- logarithm of zero
def X { int a = !logtwo(0); }
// --- no true case
class A<int i> { int a = !cond(i: 1); } def X : A<0>;
// --- substring out of range
def X { string s = !substr("a", 2); }
// --- negative length
def X { string s = !substr("a", 0, -1); }
// --- find out of range
def X { int i = !find("a", "a", 2); }
// --- range that does not move
def X { list<int> l = !range(0, 1, 0); }
// --- negative count
def X { list<int> l = !listsplat(1, -1); }
// --- dags with two operators
def a; def b; def X { dag d = !con((a), (b)); }
// --- missing dag argument
def a; def X { int i = !getdagarg<int>((a 1), "x"); }
// --- bad regular expression
def X { bit b = !match("a", "a**"); }
// --- type error in a class that is never used
class A<string s> { int a = !add(s, 1); }
// --- type error in a multiclass that is never used
multiclass M<string s> { def a { int i = s; } }
// --- type error in a branch that is never taken
if 0 then def X { int i = "s"; }
// --- unclosed comment
def X;
/* a /* b */
def Y;
// --- unclosed code
def X { code c = [{ a
}; }
// --- unclosed string
def X { string s = "a
"; }
// --- missing include
def X;
include "no/such/file.td"
// --- include without a name
include X
// --- ifdef without endif
#ifdef A
def X;
// --- ifndef without endif
#ifndef A
def X;
// --- endif without ifdef
def X;
#endif
// --- else twice
#ifdef A
#else
#else
#endif
// --- define with a value
def X;
#define A 1
// --- ifdef without a name
#ifdef
#endif
// --- directive after a statement
def X; #define A
// --- code as the type of an operator
def X { code c = !cast<code>("a"); }
// --- a nameless defm in a loop, with a def of just that name
multiclass M { def NAME; } foreach i = 0...1 in defm : M;
