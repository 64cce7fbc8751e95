// Passes. Each becomes a base class that holds its name, its summary and its options.

#ifndef DIALECTGEN_PASSES_TD
#define DIALECTGEN_PASSES_TD

include "llvm-dialects/Dialect/Dialect.td"

// `name` is as a pipeline spells it, such as "most-rounds".
class PassOption<string name_, string summary_> {
  string name = name_;
  string summary = summary_;
}

class BoolOption<string name, bit value, string summary> : PassOption<name, summary> {
  bit defaultValue = value;
}

class IntOption<string name, int value, string summary> : PassOption<name, summary> {
  int defaultValue = value;
}

class StringOption<string name, string value, string summary> : PassOption<name, summary> {
  string defaultValue = value;
}

// `value` is the name of one of the enum's cases.
class EnumOption<string name, Attr enum_, string value, string summary>
    : PassOption<name, summary> {
  Attr enum = enum_;
  string defaultValue = value;
}

// `def Unroll : Pass<...>` gives the class `UnrollBase` in the dialect's module. Derive a
// class from it that defines `run`, and mark that with `@register_pass`.
class Pass<Dialect dialect_, string name_, list<PassOption> options_ = []> {
  Dialect dialect = dialect_;
  string name = name_;
  list<PassOption> options = options_;
  string summary = ?;
  string description = ?;
}

// A name for several passes. The derived class defines `passes` in place of `run`.
class Pipeline<Dialect dialect, string name, list<PassOption> options = []>
    : Pass<dialect, name, options>;

#endif
