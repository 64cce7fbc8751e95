def D : Dialect { let name = "d"; }
class O<dag in_ = (ins), dag out_ = (outs), list<Trait> t = [Memory<[]>, NoUnwind, WillReturn]>
    : Op<D, !tolower(NAME), t> {
  let summary = "s"; let description = "d"; let arguments = in_; let results = out_;
}
def Neg : O<(ins (IntegerType any):$x), (outs (eq $x):$r)>;
def Shift : O<(ins I32:$x, (AttrI32 (lt 32)):$by), (outs I32:$r)>;

// --- a clean dialect

// --- no text
def A : Op<D, "a", [Memory<[]>, NoUnwind, WillReturn]> {  // missing-summary: 'A' // missing-description: 'A'
  let arguments = (ins); let results = (outs);
}
def T : DialectType<D, "t"> {  // missing-description: 'T' has no description
  let typeArguments = (args); let summary = "s";
}

// --- no traits
def A : O<(ins), (outs), []>;  // missing-memory-trait: 'A' // missing-return-trait: 'A'
def B : O<(ins), (outs), [Memory<[]>, NoReturn]>;

// --- an op that only LLVM would keep
def A : O<(ins), (outs), [Memory<[]>, WillReturn]>;  // missing-nounwind: 'A' may throw
def B : O<(ins Ptr:$p), (outs), [Memory<[(write ArgMem)]>, WillReturn]>;

// --- a class that leaves out a trait is blamed once
class Loose : O<(ins), (outs), [WillReturn]>;  // missing-memory-trait: every op of class 'Loose'
def A : Loose;
def B : Loose;

// --- contradictory traits
def A : O<(ins), (outs), [Memory<[]>, NoUnwind, WillReturn, NoReturn]>;  // contradictory-traits: both `noreturn` and `willreturn`
def B : O<(ins I32:$x), (outs), [Memory<[(read ArgMem)]>, NoUnwind, WillReturn]>;  // contradictory-traits: takes no pointer
def C : O<(ins Ptr:$x), (outs), [Memory<[(write ArgMem)]>, WillReturn, Speculatable]>;  // contradictory-traits: writes memory
def E : O<(ins Ptr:$x), (outs), [Memory<[]>, Memory<[(read ArgMem)]>, NoUnwind, WillReturn]>;  // contradictory-traits: both `Memory<[]>`
def F : O<(ins Ptr:$x), (outs), [Memory<[(read ArgMem)]>, NoUnwind, WillReturn, Speculatable]>;

// --- an unconstrained operand
def A : O<(ins value:$x)>;  // unconstrained-operand: '$x' of 'A'
def B : O<(ins value:$x), (outs (eq $x):$r)>;
def C : O<(ins varargs:$rest)>;

// --- a variable used once
def A : O<(ins (FixedVectorType $element, any):$x)>;  // single-use-variable: '$element'
def B : O<(ins (FixedVectorType $element, any):$x), (outs (eq $element):$r)>;
def C : O<(ins (FixedVectorType $_element, any):$x)>;
def : Pat<(Shift $x, $by), (replace $x)>;  // single-use-variable: '$by'

// --- a variable of a class that only some ops need
def Base : OpClass<D> { let arguments = (ins (FixedVectorType $element, any):$x); }
def A : O<(ins Base)> { let superclass = Base; }
def B : O<(ins Base), (outs (eq $element):$r)> { let superclass = Base; }

// --- unused definitions
class Idle;  // unused-class: class 'Idle'
multiclass Many { def a; }  // unused-class: multiclass 'Many'
def Family : OpClass<D> { let arguments = (ins); }  // unused-class: 'Family'
def Colour : Enum<[EnumCase<"Red", 0>]>;  // unused-enum: 'Colour'
def Stray : EnumCase<"Stray", 0>;  // unused-enum: 'Stray'
def Small : TgPredicate<(args AttrI32:$self), (lt $self, 4)>;  // unused-predicate: 'Small'

// --- used definitions
def Colour : Enum<[EnumCase<"Red", 0>]>;
def Small : TgPredicate<(args AttrI32:$self), (lt $self, 4)>;
multiclass Many { def A : O<(ins Colour:$c, (AttrI32 Small):$n)>; }
defm My : Many;

// --- a pattern that can never match
def : Pat<(Shift $x, (ge 32)), (replace $x)>;  // impossible-pattern: no valid ops

// --- a pattern that an earlier one shadows
def General : Pat<(Shift $x, (lt 8)), (replace $x)>;
def Special : Pat<(Shift (Neg $x), 0), (replace $x)>;  // shadowed-pattern: 'Special'
def Beyond : Pat<(Shift (Neg $x), 9), (replace $x)>;

// --- patterns that undo each other
def Inward : Pat<(Neg (Shift $x, $by)), (Shift (Neg $x), $by)>;  // cyclic-pattern: 'Inward'
def Outward : Pat<(Shift (Neg $x), (lt 8):$by), (Neg (Shift $x, $by))>;

// --- patterns that undo each other only where they cannot both apply
def Inward : Pat<(Neg (Shift $x, (ge 8):$by)), (Shift (Neg $x), $by)>;
def Outward : Pat<(Shift (Neg $x), (lt 8):$by), (Neg (Shift $x, $by))>;

// --- a pattern that undoes itself
def Mirror : Pat<(Shift $x, (lt 9):$by), (Shift $x, (sub 8, $by))>;  // cyclic-pattern: its own result

// --- a pattern that counts down
def Lower : Pat<(Shift $x, (gt 0):$by), (Neg (Shift $x, (sub $by, 1)))>;

// --- the specific pattern comes first
def Special : Pat<(Shift (Neg $x), 0), (replace $x)>;
def General : Pat<(Shift $x, (lt 8)), (replace $x)>;

// --- an earlier pattern whose replacement may be refused shadows nothing
def Merge : Pat<(Shift (Shift $x, $a), $b), (Shift $x, (add $a, $b))>;
def Overflow : Pat<(Shift (Shift $x, 31), 31), (replace $x)>;

// --- escaped names
def A : O<(ins I32:$tail,  // escaped-name: is `tail_` in Python
               I32:$lambda)>;  // escaped-name: is `lambda_` in Python
def While : O;  // escaped-name: builder method of 'While' is `while_`

// --- colliding names
def Json : Dialect { let name = "json"; }  // name-collision: library module `json`
def Zero : EnumCase<"Zero", 0>;
def Nought : EnumCase<"Nought", 0>;  // name-collision: has the value of 'Zero'
def Count : Enum<[Zero, Nought]>;
def A : O<(ins Count:$count)>;

// --- examples
def A : O<(ins (AttrI32 (lt 4)):$n, FixedVectorType:$x)> {
  let description = [{
    ```llvm
    %v = insertelement <2 x i8> poison, i8 %byte, i32 0  ; call @nothing(
    call void (...) @d.a(i32 3, <2 x i8> %v)
    %m = call i32 @d.shift(i32 %k,
                           i32 31)
    ```

    ```llvm
    call void (...) @d.a(i32 3, <2 x i8> %v)
    call void (...) @d.a(i32 4, <2 x i8> %v) ; // invalid-example: less than 4
    ```

    ```llvm
    define i32 @whole(i32 %x) {
      %r = call i32 @d.shfit(i32 %x, i32 1) ; // invalid-example: has no op for @d.shfit
      ret i32 %r
    }
    ```

    ```
    %r = call i32 @d.shift(i32 %x i32 1) ; // invalid-example: expected ','
    ```

    ```python
    call = "@d.shift is no IR here"
    ```
  }];
}

// --- turned off for a def, a class and a dialect
def A : O<(ins value:$x)>, NoLint<["unconstrained-operand"]>;
class Quiet : O<(ins value:$x), (outs), []>, NoLint<["missing-memory-trait", "missing-return-trait"]>;
def B : Quiet, Constraint { let disabledLints = ["unconstrained-operand"]; }
def E : Dialect, NoLint<["missing-summary"]> { let name = "e"; }
def C : Op<E, "c", [Memory<[]>, NoUnwind, WillReturn]> {  // missing-description: 'C'
  let arguments = (ins); let results = (outs);
}

// --- warnings of the model have codes too
def Later : LlvmEnumAttributeTrait<"NoSuch">;  // unknown-attribute: 'NoSuch'
def A : O<(ins), (outs), [Memory<[]>, NoUnwind, WillReturn, Later]>;
