// LLVM's target-neutral intrinsics, as far as the shipped passes need them.

#ifndef LLVM_TD
#define LLVM_TD

include "dialectgen/Dialect.td"

def LlvmIntrinsics : Dialect, IntrinsicNames {
  let name = "llvm";
  let pythonModule = "llvm_intrinsics";
  let summary = "LLVM's target-neutral intrinsics";
}

// An intrinsic whose name has a suffix for each of `overloads`.
class LlvmIntrinsic<string mnemonic, list<string> overloads, string summary_, string description_,
                    list<dag> effects = []>
    : Op<LlvmIntrinsics, mnemonic, [Memory<effects>, NoUnwind, WillReturn]>,
      OverloadedOn<overloads> {
  let summary = summary_;
  let description = description_;
}

//===-- Scalable vectors and masks ------------------------------------------------===//

let defaultBuilderHasExplicitResultType = 1 in {
  def VscaleOp
      : LlvmIntrinsic<"vscale", ["result"], "read the factor of scalable vectors",
                      "On Arm it is the current mode's vector length divided by 128 bits."> {
    let arguments = (ins);
    let results = (outs (IntegerType any):$result);
  }

  def StepvectorOp : LlvmIntrinsic<"stepvector", ["result"], "number the lanes of a vector",
                                   "Lane `i` holds `i`."> {
    let arguments = (ins);
    let results = (outs (VectorType (IntegerType (ge 8)), any, any):$result);
  }

  def ActiveLaneMaskOp : LlvmIntrinsic<
      "get.active.lane.mask", ["result", "start"], "make a mask for the first lanes",
      "Lane `i` is active if `start + i < end` as unsigned numbers, which do not wrap."> {
    let arguments = (ins (IntegerType any):$start, (eq $start):$end);
    let results = (outs (VectorType I1, any, any):$result);
  }
}

def MaskedLoadOp
    : LlvmIntrinsic<"masked.load", ["result", "address"], "load the active lanes of a vector",
                    "Inactive lanes are not read, and come from `inactive`.", [(read ArgMem)]> {
  let arguments = (ins (PointerType any):$address,
                       (VectorType I1, $lanes, $scalable):$mask,
                       (VectorType any, $lanes, $scalable):$inactive);
  let results = (outs (eq $inactive):$result);
}

def MaskedStoreOp
    : LlvmIntrinsic<"masked.store", ["vector", "address"], "store the active lanes of a vector",
                    "Inactive lanes are not written.", [(write ArgMem)]> {
  let arguments = (ins (VectorType any, $lanes, $scalable):$vector,
                       (PointerType any):$address,
                       (VectorType I1, $lanes, $scalable):$mask);
  let results = (outs);
}

// `part` can stand at lane `index` of `whole`. How far a scalable vector reaches past a
// fixed part is known only at run time.
def FitsAt : TgPredicate<(args type:$part, type:$whole, AttrI64:$index),
                         (and (VectorType $part, any, $part_lanes, $part_scalable),
                              (VectorType $whole, any, $lanes, (ge $part_scalable):$scalable),
                              (ge (div $index, $part_lanes), 0),
                              (or (gt $scalable, $part_scalable),
                                  (le (add $index, $part_lanes), $lanes)))>,
             Locals<["part_lanes", "part_scalable", "lanes", "scalable"]>,
             Described<"a vector that fits into $whole at lane $index, a multiple of its length">;

def VectorExtractOp : LlvmIntrinsic<
    "vector.extract", ["result", "vector"], "take a part of a vector",
    "`index` is a multiple of the part's lane count, and is scaled if the part is scalable."> {
  let arguments = (ins (VectorType $element, any, any):$vector, AttrI64:$index);
  let results = (outs (VectorType $element, any, any):$result);
  let verifier = [(FitsAt $result, $vector, $index)];
  let defaultBuilderHasExplicitResultType = 1;
}

def VectorInsertOp : LlvmIntrinsic<
    "vector.insert", ["result", "part"], "replace a part of a vector",
    "`index` is a multiple of the part's lane count, and is scaled if the part is scalable."> {
  let arguments = (ins (VectorType $element, any, any):$vector,
                       (VectorType $element, any, any):$part,
                       AttrI64:$index);
  let results = (outs (eq $vector):$result);
  let verifier = [(FitsAt $part, $vector, $index)];
}

foreach count = [2, 4] in
  def Interleave # count # Op
      : LlvmIntrinsic<"vector.interleave" # count, ["result"],
                      "interleave " # count # " vectors into a longer one",
                      "The result holds lane 0 of each, then lane 1, and so on."> {
    let arguments = !con((ins (VectorType $element, $lanes, $scalable):$vector0),
                         !dag(ins, !listsplat((eq $vector0), !sub(count, 1)),
                              !foreach(i, !range(1, count), "vector" # i)));
    let results = (outs (VectorType $element, (mul $lanes, count), $scalable):$result);
  }

def Deinterleave4Op
    : LlvmIntrinsic<"vector.deinterleave4", ["vector"], "deal a vector's lanes out to 4 vectors",
                    "It undoes `vector.interleave4`."> {
  let arguments = (ins (VectorType $element, $lanes, $scalable):$vector);
  let results = (outs (VectorType $element, (div $lanes, 4), $scalable):$result0,
                      (eq $result0):$result1,
                      (eq $result0):$result2,
                      (eq $result0):$result3);
}

//===-- Arithmetic ----------------------------------------------------------------===//

def ArithmeticFenceOp
    : LlvmIntrinsic<"arithmetic.fence", ["result"], "pass a float on unchanged",
                    "The optimiser does not combine what comes before it with what comes after."> {
  let arguments = (ins (ScalarOrVector AnyFloat):$operand);
  let results = (outs (eq $operand):$result);
}

foreach sign = [["S", "signed"], ["U", "unsigned"]] in
  foreach extreme = [["min", "lesser"], ["max", "greater"]] in
    def sign[0] # extreme[0] # Op
        : LlvmIntrinsic<!tolower(sign[0]) # extreme[0], ["result"],
                        "take the " # extreme[1] # " of two " # sign[1] # " integers",
                        "On vectors it works lane by lane."> {
      let arguments = (ins (ScalarOrVector (IntegerType any)):$lhs, (eq $lhs):$rhs);
      let results = (outs (eq $lhs):$result);
    }

foreach extreme = [["Min", "lesser"], ["Max", "greater"]] in
  foreach form = [["imum", "A NaN in either gives a NaN."], ["num", "A quiet NaN loses."]] in
    def extreme[0] # form[0] # Op
        : LlvmIntrinsic<!tolower(extreme[0]) # form[0], ["result"],
                        "take the " # extreme[1] # " of two floats", form[1]> {
      let arguments = (ins (ScalarOrVector AnyFloat):$lhs, (eq $lhs):$rhs);
      let results = (outs (eq $lhs):$result);
    }

def ReduceAddOp : LlvmIntrinsic<"vector.reduce.add", ["vector"], "add up a vector of integers",
                                "The sum wraps."> {
  let arguments = (ins (VectorType (IntegerType any):$element, any, any):$vector);
  let results = (outs (eq $element):$result);
}

def ReduceFaddOp : LlvmIntrinsic<
    "vector.reduce.fadd", ["vector"], "add up a vector of floats",
    "The lanes are added to `first` in order, unless the call has the flag `reassoc`."> {
  let arguments = (ins AnyFloat:$first, (VectorType $first, any, any):$vector);
  let results = (outs (eq $first):$result);
}

def FmaOp : LlvmIntrinsic<"fma", ["result"], "multiply and add",
                          "`lhs * rhs + addend` is rounded once."> {
  let arguments = (ins (ScalarOrVector AnyFloat):$lhs, (eq $lhs):$rhs, (eq $lhs):$addend);
  let results = (outs (eq $lhs):$result);
}

def TrapOp : Op<LlvmIntrinsics, "trap", [Memory<[(write InaccessibleMem)]>, NoReturn, NoUnwind]> {
  let summary = "stop the program";
  let description = "It runs an instruction that the CPU refuses.";
  let arguments = (ins);
  let results = (outs);
}

//===-- Conversions ---------------------------------------------------------------===//

class SaturatingCast<string mnemonic, string kind>
    : LlvmIntrinsic<mnemonic, ["result", "value"], "convert floats to " # kind # " integers",
                    "Rounds toward zero and clamps to the result's range. NaN gives 0."> {
  let arguments = (ins (ScalarOrVector AnyFloat):$value);
  let results = (outs (ScalarOrVector (IntegerType any)):$result);
  let verifier = [
    (cond (VectorType $value, any, $lanes, $scalable), (VectorType $result, any, $lanes, $scalable),
          (IntegerType $result, any))
  ];
  let defaultBuilderHasExplicitResultType = 1;
}

def FptosiSatOp : SaturatingCast<"fptosi.sat", "signed">;
def FptouiSatOp : SaturatingCast<"fptoui.sat", "unsigned">;

//===-- Registers -----------------------------------------------------------------===//

def RegisterName : SpecialBuiltinType<"Metadata">;

// LLVM does not promise that it returns.
def ReadVolatileRegisterOp
    : Op<LlvmIntrinsics, "read_volatile_register", [Memory<[(readwrite)]>, NoUnwind]>,
      OverloadedOn<["result"]>,
      NoLint<["missing-return-trait"]> {
  let summary = "read a system register";
  let description = [{
    `register` is a metadata node that holds the register's name.

    ```llvm
    %features = call i64 @llvm.read_volatile_register.i64(metadata !{!"ID_AA64ISAR0_EL1"})
    ```
  }];
  let arguments = (ins RegisterName:$register);
  let results = (outs (IntegerType any):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

//===-- Caches --------------------------------------------------------------------===//

def PrefetchOp : LlvmIntrinsic<
    "prefetch", ["address"], "ask for a line to be cached",
    "It never faults. `locality` runs from 0, used once, to 3, kept in the nearest cache.",
    [(readwrite ArgMem, InaccessibleMem)]> {
  let arguments = (ins (PointerType any):$address,
                       (AttrI32 (le 1)):$for_writing,
                       (AttrI32 (le 3)):$locality,
                       (AttrI32 (le 1)):$is_data);
  let results = (outs);
}

//===-- The stack -----------------------------------------------------------------===//

def StackSaveOp : LlvmIntrinsic<"stacksave", ["result"], "mark the top of the stack",
                                "Give the result to `llvm.stackrestore`.", [(readwrite)]> {
  let arguments = (ins);
  let results = (outs (PointerType any):$result);
  let defaultBuilderHasExplicitResultType = 1;
}

def StackRestoreOp
    : LlvmIntrinsic<"stackrestore", ["mark"], "free the stack above a mark",
                    "Every `alloca` that ran since the `llvm.stacksave` is freed.", [(readwrite)]> {
  let arguments = (ins (PointerType any):$mark);
  let results = (outs);
}

#endif
