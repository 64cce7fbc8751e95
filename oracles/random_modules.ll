; What the programs of random_modules.py call. Each attribute is true as far as LangRef asks.

@cells = global [2 x i32] [i32 3, i32 4]
@alias = alias i32, ptr @cells
@table = constant ptr getelementptr (i8, ptr @cells, i64 4)
@primes = constant [2 x i32] [i32 2, i32 3]
@current_thread = global i32 0
@format = private constant [4 x i8] c"%d\0A\00"
@_ZTIi = external constant ptr

declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define void @print(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}

define i32 @pure(i32 %x) memory(none) nounwind willreturn {
  %r = mul i32 %x, 31
  ret i32 %r
}

define i32 @may_loop(i32 %x) memory(none) nounwind {
  ret i32 %x
}

define i32 @variadic(i32 %x, ...) memory(none) nounwind willreturn {
  ret i32 %x
}

define i32 @may_throw(i32 %x) memory(none) willreturn {
  %bits = and i32 %x, 3
  %throws = icmp eq i32 %bits, 3
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  ret i32 %bits
}

; A thread's identity is no memory, and it changes only while a coroutine is suspended.
define i32 @thread() memory(none) nounwind willreturn {
  %r = load i32, ptr @current_thread
  ret i32 %r
}

define i32 @reads(ptr %p) memory(argmem: read) nounwind willreturn {
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @by_value(ptr byval(i32) %p) memory(argmem: read) nounwind willreturn {
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @bumps(ptr %p) memory(argmem: readwrite) nounwind willreturn {
  %r = atomicrmw add ptr %p, i32 1 monotonic
  ret i32 %r
}

define noalias ptr @fresh() memory(inaccessiblemem: readwrite) nounwind willreturn {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

define void @caught(ptr %exception) {
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  call void @print(i32 -1)
  ret void
}

define void @run(ptr %case, i32 %x, i32 %y) personality ptr @__gxx_personality_v0 {
  %r = invoke i32 %case(i32 %x, i32 %y) to label %returned unwind label %threw
returned:
  call void @print(i32 %r)
  ret void
threw:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  call void @caught(ptr %exception)
  ret void
}

define void @run_coroutine(ptr %case, i32 %x, i32 %y) {
  %frame = call ptr %case(i32 %x, i32 %y)
  br label %test
test:
  %done = call i1 @llvm.coro.done(ptr %frame)
  br i1 %done, label %finished, label %resume
resume:
  atomicrmw add ptr @current_thread, i32 1 monotonic
  call void @llvm.coro.resume(ptr %frame)
  br label %test
finished:
  ret void
}
