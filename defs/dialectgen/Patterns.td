// Declarative rewrites. Each becomes a Python function that `canonicalize` applies.

#ifndef DIALECTGEN_PATTERNS_TD
#define DIALECTGEN_PATTERNS_TD

include "llvm-dialects/Dialect/Dialect.td"

class DeclarativePattern;

// Where the ops in `source` stand and all `constraints` hold, does what `result` says.
//
// `source` is `(SomeOp operand, ...)`. An operand is another op, `$name`, or a constraint
// on its type or its attribute's value. `(SomeOp:$name ...)` names an op's result. A name
// that occurs twice stands for one value.
//
// `result` is a new op, `(SomeOp operand, ...)`, which takes the place of the outermost one,
// or a `replace` or an `instead`. `constraints` are written as in a `verifier` list.
class Pat<dag source_, dag result_, list<dag> constraints_ = []> : DeclarativePattern {
  dag source = source_;
  dag result = result_;
  list<dag> constraints = constraints_;
  string summary = ?;
  // If 0, `canonicalize` leaves the pattern out, and you hand it to `apply_patterns`.
  bit canonical = 1;
}

// `(replace value, ...)` gives a value for each result of the outermost op, and erases it.
// For an op without results, that is `(replace)`.
def replace;

// `(instead $inner, (SomeOp ...))` builds the new op where the matched op `$inner` stands,
// and erases that one too. So it sees the memory that `$inner` saw. It applies only where
// nothing outside the pattern uses `$inner`.
def instead;

// `(constant type, number)` is an integer operand, in a source or in a result.
def constant;

// In `constraints`: `(OneUse $value)` holds if only one instruction uses the value.
def OneUse;

#endif
