// Supplies, from outside a file, what it leaves to C++. Include that file and then this
// one, which defines so few names that it is unlikely to clash.

#ifndef DIALECTGEN_SUPPLEMENT_TD
#define DIALECTGEN_SUPPLEMENT_TD

// A member of an enum. As a constraint, it stands for its value.
class EnumCase<string name_, int value_, string summary_ = ""> : Predicate {
  let arguments = (args any:$self);
  string name = name_;
  int caseValue = value_;
  string summary = summary_;
}

// Names the members of an AttrEnum, which then becomes a Python enum.
class EnumMembers<Attr attr_, list<EnumCase> cases_, bit isFlags_ = 0> {
  Attr attr = attr_;
  list<EnumCase> cases = cases_;
  bit isFlags = isFlags_;
}

// A check by a Python function, such as "package.module.function". It gets an `ir.Type`
// or an `int` for each parameter, and returns a bool. Only generated code imports it.
class PythonPredicate<dag arguments_, string function_> : Predicate {
  let arguments = arguments_;
  string function = function_;
}

// Uses one predicate wherever a definition names another with the same parameters.
class ReplacePredicate<Predicate original_, Predicate replacement_> {
  Predicate original = original_;
  Predicate replacement = replacement_;
}

#endif
