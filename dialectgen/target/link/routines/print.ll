; Printing that needs no C library, and so reads the same on every engine. Output is
; written at the end of each line.

declare i64 @dialectgen_os_write(i32, ptr, i64)

@line = internal global [4096 x i8] zeroinitializer
@line_length = internal global i64 0

define weak hidden void @dialectgen_print_char(i32 %code) #0 {
entry:
  %byte = trunc i32 %code to i8
  %length = load i64, ptr @line_length
  %at = getelementptr i8, ptr @line, i64 %length
  store i8 %byte, ptr %at
  %longer = add i64 %length, 1
  store i64 %longer, ptr @line_length
  %ended = icmp eq i8 %byte, 10
  %full = icmp eq i64 %longer, 4096
  %flush = or i1 %ended, %full
  br i1 %flush, label %write, label %done
write:
  call void @dialectgen_print_flush()
  br label %done
done:
  ret void
}

define weak hidden void @dialectgen_print_flush() #0 {
entry:
  %length = load i64, ptr @line_length
  store i64 0, ptr @line_length
  br label %test
test:
  %sent = phi i64 [0, %entry], [%total, %write]
  %left = sub i64 %length, %sent
  %more = icmp sgt i64 %left, 0
  br i1 %more, label %write, label %done
write:
  %from = getelementptr i8, ptr @line, i64 %sent
  %written = call i64 @dialectgen_os_write(i32 1, ptr %from, i64 %left)
  %total = add i64 %sent, %written
  %working = icmp sgt i64 %written, 0
  br i1 %working, label %test, label %done
done:
  ret void
}

define weak hidden void @dialectgen_print_unsigned(i64 %value) #0 {
entry:
  %long = icmp uge i64 %value, 10
  br i1 %long, label %leading, label %last
leading:
  %tens = udiv i64 %value, 10
  call void @dialectgen_print_unsigned(i64 %tens)
  br label %last
last:
  %units = urem i64 %value, 10
  %digit = trunc i64 %units to i32
  %code = add i32 %digit, 48
  call void @dialectgen_print_char(i32 %code)
  ret void
}

define weak hidden void @dialectgen_print_signed(i64 %value) #0 {
  %negative = icmp slt i64 %value, 0
  call void @char_if(i1 %negative, i32 45) ; -
  %size = call i64 @llvm.abs.i64(i64 %value, i1 false)
  call void @dialectgen_print_unsigned(i64 %size)
  ret void
}

; As C's "%.*g", except that a NaN has no sign.
define weak hidden void @dialectgen_print_float(double %value, i32 %digits) #0 {
entry:
  %bits = bitcast double %value to i64
  %size = and i64 %bits, u0x7fffffffffffffff
  %unordered = icmp ugt i64 %size, u0x7ff0000000000000
  br i1 %unordered, label %nan, label %sign
nan:
  call void @dialectgen_print_char(i32 110)
  call void @dialectgen_print_char(i32 97)
  call void @dialectgen_print_char(i32 110)
  ret void
sign:
  %negative = icmp slt i64 %bits, 0
  call void @char_if(i1 %negative, i32 45) ; -
  switch i64 %size, label %finite [i64 0, label %zero  i64 u0x7ff0000000000000, label %inf]
zero:
  call void @dialectgen_print_char(i32 48)
  ret void
inf:
  call void @dialectgen_print_char(i32 105)
  call void @dialectgen_print_char(i32 110)
  call void @dialectgen_print_char(i32 102)
  ret void
finite:
  %wanted = call i32 @llvm.smax.i32(i32 %digits, i32 1)
  %precision = zext i32 %wanted to i64
  call void @print_finite(i64 %size, i64 %precision)
  ret void
}

define internal void @char_if(i1 %wanted, i32 %code) #0 {
  br i1 %wanted, label %print, label %done
print:
  call void @dialectgen_print_char(i32 %code)
  br label %done
done:
  ret void
}

; A double is m * 2^e. Its exact digits are those of the whole number m * 2^e or, if e is
; negative, of m * 5^-e. They are kept one to a byte, least significant first.
define internal void @print_finite(i64 %bits, i64 %precision) #0 {
entry:
  %number = alloca [800 x i8]
  %field = lshr i64 %bits, 52
  %fraction = and i64 %bits, u0xfffffffffffff
  %normal = call i64 @llvm.umin.i64(i64 %field, i64 1)
  %hidden = shl i64 %normal, 52
  %mantissa = or i64 %fraction, %hidden
  %biased = call i64 @llvm.umax.i64(i64 %field, i64 1)
  %power = sub i64 %biased, 1075
  %small = icmp slt i64 %power, 0
  %factor = select i1 %small, i64 5, i64 2
  %steps = call i64 @llvm.abs.i64(i64 %power, i1 false)
  %first = call i64 @multiply_add(ptr %number, i64 0, i64 0, i64 0, i64 %mantissa)
  br label %test
test:
  %step = phi i64 [0, %entry], [%next, %scale]
  %length = phi i64 [%first, %entry], [%longer, %scale]
  %more = icmp ult i64 %step, %steps
  br i1 %more, label %scale, label %round
scale:
  %longer = call i64 @multiply_add(ptr %number, i64 0, i64 %length, i64 %factor, i64 0)
  %next = add i64 %step, 1
  br label %test
round:
  %excess = sub i64 %length, %precision
  %cut = call i64 @llvm.smax.i64(i64 %excess, i64 0)
  %up = call i64 @rounds_up(ptr %number, i64 %cut)
  %end = call i64 @multiply_add(ptr %number, i64 %cut, i64 %length, i64 1, i64 %up)
  %start = call i64 @first_nonzero(ptr %number, i64 %cut)
  %units = select i1 %small, i64 %steps, i64 0
  %top = sub i64 %end, 1
  %exponent = sub i64 %top, %units
  %tiny = icmp slt i64 %exponent, -4
  %huge = icmp sge i64 %exponent, %precision
  %scientific = or i1 %tiny, %huge
  %point = select i1 %scientific, i64 %top, i64 %units
  call void @print_digits(ptr %number, i64 %start, i64 %top, i64 %point)
  br i1 %scientific, label %suffix, label %done
suffix:
  %sign = select i1 %tiny, i32 45, i32 43 ; - or +
  %size = call i64 @llvm.abs.i64(i64 %exponent, i1 false)
  %short = icmp ult i64 %size, 10
  call void @dialectgen_print_char(i32 101) ; e
  call void @dialectgen_print_char(i32 %sign)
  call void @char_if(i1 %short, i32 48)
  call void @dialectgen_print_unsigned(i64 %size)
  br label %done
done:
  ret void
}

; Multiplies the digits from `start` up to `end`, and adds. Returns their new end.
define internal i64 @multiply_add(ptr %number, i64 %start, i64 %end, i64 %factor, i64 %addend) #0 {
entry:
  br label %test
test:
  %index = phi i64 [%start, %entry], [%next, %body]
  %carry = phi i64 [%addend, %entry], [%tens, %body]
  %inside = icmp ult i64 %index, %end
  %carrying = icmp ne i64 %carry, 0
  %more = or i1 %inside, %carrying
  br i1 %more, label %body, label %done
body:
  %at = getelementptr i8, ptr %number, i64 %index
  %stored = load i8, ptr %at
  %byte = select i1 %inside, i8 %stored, i8 0
  %digit = zext i8 %byte to i64
  %product = mul i64 %digit, %factor
  %sum = add i64 %product, %carry
  %tens = udiv i64 %sum, 10
  %units = urem i64 %sum, 10
  %result = trunc i64 %units to i8
  store i8 %result, ptr %at
  %next = add i64 %index, 1
  br label %test
done:
  ret i64 %index
}

define internal i64 @first_nonzero(ptr %number, i64 %start) #0 {
entry:
  br label %test
test:
  %index = phi i64 [%start, %entry], [%next, %test]
  %at = getelementptr i8, ptr %number, i64 %index
  %digit = load i8, ptr %at
  %next = add i64 %index, 1
  %zero = icmp eq i8 %digit, 0
  br i1 %zero, label %test, label %done
done:
  ret i64 %index
}

; 1 if dropping the digits below `cut` rounds up, with ties to even; otherwise 0.
define internal i64 @rounds_up(ptr %number, i64 %cut) #0 {
entry:
  %lowest = call i64 @first_nonzero(ptr %number, i64 0)
  %exact = icmp uge i64 %lowest, %cut
  br i1 %exact, label %no, label %compare
no:
  ret i64 0
compare:
  %below = sub i64 %cut, 1
  %at_kept = getelementptr i8, ptr %number, i64 %cut
  %at_dropped = getelementptr i8, ptr %number, i64 %below
  %kept = load i8, ptr %at_kept
  %dropped = load i8, ptr %at_dropped
  %odd = trunc i8 %kept to i1
  %trailing = icmp ult i64 %lowest, %below
  %eager = or i1 %odd, %trailing
  %least = select i1 %eager, i8 5, i8 6
  %up = icmp uge i8 %dropped, %least
  %result = zext i1 %up to i64
  ret i64 %result
}

; Prints the digits from `top` down to `start`, with the units at `point`.
define internal void @print_digits(ptr %number, i64 %start, i64 %top, i64 %point) #0 {
entry:
  %first = call i64 @llvm.umax.i64(i64 %top, i64 %point)
  %last = call i64 @llvm.umin.i64(i64 %start, i64 %point)
  br label %body
body:
  %index = phi i64 [%first, %entry], [%next, %body]
  %nearest = call i64 @llvm.umin.i64(i64 %index, i64 %top)
  %at = getelementptr i8, ptr %number, i64 %nearest
  %stored = load i8, ptr %at
  %inside = icmp ule i64 %index, %top
  %byte = select i1 %inside, i8 %stored, i8 0
  %digit = zext i8 %byte to i64
  call void @dialectgen_print_unsigned(i64 %digit)
  %more = icmp ne i64 %index, %last
  %units = icmp eq i64 %index, %point
  %dot = and i1 %units, %more
  call void @char_if(i1 %dot, i32 46)
  %next = sub i64 %index, 1
  br i1 %more, label %body, label %done
done:
  ret void
}

attributes #0 = { noinline nounwind "no-builtins" }
