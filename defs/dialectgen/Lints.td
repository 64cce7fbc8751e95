// Turns off lints of `dialectgen check`. It works with either prelude.

#ifndef DIALECTGEN_LINTS_TD
#define DIALECTGEN_LINTS_TD

// `def CopyOp : Op<...>, NoLint<["unconstrained-operand"]>`. On a class it also covers
// what derives from the class, and on a dialect all of the dialect's members.
class NoLint<list<string> codes> { list<string> disabledLints = codes; }

#endif
