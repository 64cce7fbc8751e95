def D : Dialect { let name = "d"; }
def Mode : Enum<[EnumCase<"Fast", 0>, EnumCase<"Exact", 1>]>;
def Bits : FlagEnum<[EnumCase<"Low", 1>]>;

// --- a name that a pipeline cannot spell
def A : Pass<D, "a,b">;  // error: "a,b" is not a valid name for a pass

// --- no name
def A : Pass<D, "">;  // error: "" is not a valid name for a pass

// --- no dialect
def A : Pass<?, "a">;  // error: 'A' belongs to no dialect

// --- one name twice
def A : Pass<D, "a">;
def B : Pipeline<D, "a">;  // error: 'A'

// --- a base class with an op's name
def ABase : Op<D, "a", []> { let arguments = (ins); let results = (outs); }
def A : Pass<D, "a">;  // error: ABase

// --- bad option names
def A : Pass<D, "a", [
  IntOption<"mostRounds", 1, "">,  // error: "mostRounds" is not a valid name for an option
  IntOption<"2x", 1, "">,  // error: "2x" is not a valid name for an option
]>;

// --- one option twice
def A : Pass<D, "a", [
  IntOption<"n", 1, "">,  // note: the other is here
  BoolOption<"n", 1, "">,  // error: two options named 'n'
]>;

// --- an option with no type
def A : Pass<D, "a", [PassOption<"n", "">]>;  // error: the option 'n' has no type

// --- an option with no default
def A : Pass<D, "a", [IntOption<"n", ?, "">]>;  // error: the option 'n' has no default

// --- an unknown case
def A : Pass<D, "a", [EnumOption<"m", Mode, "Exakt", "">]>;  // error: 'Mode' has no case 'Exakt' // hint: Exact

// --- not an enum
def A : Pass<D, "a", [EnumOption<"m", AttrI32, "Fast", "">]>;  // error: 'AttrI32' is not an Enum

// --- flags
def A : Pass<D, "a", [EnumOption<"m", Bits, "Low", "">]>;  // error: 'Bits' is not an Enum // hint: BoolOption

// --- cases that a pipeline cannot tell apart
def Twins : Enum<[EnumCase<"ToZero", 0>, EnumCase<"TO_ZERO", 1>]>;
def A : Pass<D, "a", [EnumOption<"m", Twins, "ToZero", "">]>;  // error: cannot tell 'ToZero' from 'TO_ZERO'
