; A filter on 16-bit samples: y[i] = x[i] * h[0] + ... + x[i + taps - 1] * h[taps - 1].
%sample = type target("fixed.q", 16, 15)
%sum = type target("fixed.q", 32, 30)

define internal %sum @multiply_add(%sum %total, %sample %x, %sample %h) {
  %product = call %sum @fixed.mul.tfixed.q_32_30t.tfixed.q_16_15t(%sample %x, %sample %h)
  ; The product has this type already, so the cast folds away.
  %term = call %sum @fixed.cast.tfixed.q_32_30t.tfixed.q_32_30t(%sum %product)
  %next = call %sum @fixed.add.tfixed.q_32_30t(%sum %total, %sum %term)
  ret %sum %next
}

define internal %sample @load(ptr %array, i64 %index) {
  %address = getelementptr i16, ptr %array, i64 %index
  %raw = load i16, ptr %address
  %value = call %sample @fixed.from_bits.tfixed.q_16_15t(i16 %raw)
  ret %sample %value
}

; Both counts are at least 1.
define void @fir(i64 %count, i64 %taps, ptr %x, ptr %h, ptr noalias %y) {
entry:
  %zero = call %sum @fixed.from_bits.tfixed.q_32_30t(i32 0)
  br label %output

output:
  %i = phi i64 [ 0, %entry ], [ %i.next, %store ]
  br label %tap

tap:
  %k = phi i64 [ 0, %output ], [ %k.next, %tap ]
  %total = phi %sum [ %zero, %output ], [ %next, %tap ]
  %at = add i64 %i, %k
  %input = call %sample @load(ptr %x, i64 %at)
  %weight = call %sample @load(ptr %h, i64 %k)
  %next = call %sum @multiply_add(%sum %total, %sample %input, %sample %weight)
  %k.next = add i64 %k, 1
  %more.taps = icmp ult i64 %k.next, %taps
  br i1 %more.taps, label %tap, label %store

store:
  %result = call %sample @fixed.cast.tfixed.q_16_15t.tfixed.q_32_30t(%sum %next)
  %raw = call i16 @fixed.to_bits.i16.tfixed.q_16_15t(%sample %result)
  %address = getelementptr i16, ptr %y, i64 %i
  store i16 %raw, ptr %address
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %count
  br i1 %more, label %output, label %done

done:
  ret void
}

declare %sample @fixed.from_bits.tfixed.q_16_15t(i16)
declare %sum @fixed.from_bits.tfixed.q_32_30t(i32)
declare i16 @fixed.to_bits.i16.tfixed.q_16_15t(%sample)
declare %sum @fixed.add.tfixed.q_32_30t(%sum, %sum)
declare %sum @fixed.mul.tfixed.q_32_30t.tfixed.q_16_15t(%sample, %sample)
declare %sum @fixed.cast.tfixed.q_32_30t.tfixed.q_32_30t(%sum)
declare %sample @fixed.cast.tfixed.q_16_15t.tfixed.q_32_30t(%sum)
