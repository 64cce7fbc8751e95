// C += A * B, scheduled by hand in the vector dialect: A is first transposed into
// `%scratch`, then 2 by 2 tiles are summed over K, which is unrolled by 8.

!matrix = memref<?x?xf32>
!block = vector<[8]x[8]xf32>

func.func @matmul(%m: index, %n: index, %k: index, %a: memref<1xf32>, %b: memref<1xf32>,
                  %c: memref<1xf32>, %scratch: memref<1xf32>) {
  %A = memref.reinterpret_cast %a to offset: [0], sizes: [%m, %k], strides: [%k, 1]
      : memref<1xf32> to !matrix
  %B = memref.reinterpret_cast %b to offset: [0], sizes: [%k, %n], strides: [%n, 1]
      : memref<1xf32> to !matrix
  %C = memref.reinterpret_cast %c to offset: [0], sizes: [%m, %n], strides: [%n, 1]
      : memref<1xf32> to !matrix
  %T = memref.reinterpret_cast %scratch to offset: [0], sizes: [%k, %m], strides: [%m, 1]
      : memref<1xf32> to !matrix
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %vscale = vector.vscale
  %side = arith.muli %vscale, %c8 : index

  scf.for %i = %c0 to %m step %side {
    scf.for %p = %c0 to %k step %side {
      %rows = arith.subi %m, %i : index
      %depth = arith.subi %k, %p : index
      %source = vector.create_mask %rows, %depth : vector<[8]x[8]xi1>
      %target = vector.create_mask %depth, %rows : vector<[8]x[8]xi1>
      %turned = vector.transfer_read %A[%i, %p], %zero, %source
          {in_bounds = [true, true], permutation_map = affine_map<(r, c) -> (c, r)>}
          : !matrix, !block
      vector.transfer_write %turned, %T[%p, %i], %target {in_bounds = [true, true]}
          : !block, !matrix
    }
  }

  scf.for %i = %c0 to %m step %side {
    scf.for %j = %c0 to %n step %side {
      %rows = arith.subi %m, %i : index
      %columns = arith.subi %n, %j : index
      %down = vector.create_mask %rows : vector<[8]xi1>
      %across = vector.create_mask %columns : vector<[8]xi1>
      %both = vector.create_mask %rows, %columns : vector<[8]x[8]xi1>
      %start = vector.transfer_read %C[%i, %j], %zero, %both {in_bounds = [true, true]}
          : !matrix, !block
      %total = scf.for %p = %c0 to %k step %c1 iter_args(%sum = %start) -> !block {
        %x = vector.transfer_read %T[%p, %i], %zero, %down {in_bounds = [true]}
            : !matrix, vector<[8]xf32>
        %y = vector.transfer_read %B[%p, %j], %zero, %across {in_bounds = [true]}
            : !matrix, vector<[8]xf32>
        %next = vector.outerproduct %x, %y, %sum : vector<[8]xf32>, vector<[8]xf32>
        scf.yield %next : !block
      } {innermost}
      vector.transfer_write %total, %C[%i, %j], %both {in_bounds = [true, true]}
          : !block, !matrix
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %steps = transform.structured.match attributes {innermost} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %steps {factor = 8} : !transform.any_op
    transform.yield
  }
}
