// CUDA, in the words that the shared kernels use.
#define KERNEL extern "C" __global__ void
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define SHARED
#define restrict __restrict__

// A kernel that ends its parameters WITH_SHARED, and begins USE_SHARED, has `SHARED int *shared`.
#define WITH_SHARED
#define USE_SHARED extern __shared__ int shared[];

#define thread_index() ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define thread_count() ((int)(gridDim.x * blockDim.x))
#define local_index() ((int)threadIdx.x)
#define group_index() ((int)blockIdx.x)
#define group_size() ((int)blockDim.x)
#define group_barrier() __syncthreads()
#define group_fence() __syncthreads()
#define float_of_bits(bits) __int_as_float(bits)

typedef long long Sum;
typedef unsigned long long Key;

#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll")

// Two 16-bit scores to a register. From compute capability 9 each of these is one DPX instruction.
// Before that add_larger takes nine, so the host asks for plain 32-bit lanes.
#if WIDTH == 2
#define HAS_LANES
typedef short Score;
typedef unsigned int Lanes;
INLINE Lanes splat(int value) { return (value & 0xffffu) * 0x10001u; }
INLINE Lanes add(Lanes a, Lanes b) { return __vadd2(a, b); }
INLINE Lanes larger(Lanes a, Lanes b) { return __vmaxs2(a, b); }
INLINE Lanes smaller(Lanes a, Lanes b) { return __vmins2(a, b); }
INLINE Lanes add_larger(Lanes a, Lanes b, Lanes c) { return __viaddmax_s16x2(a, b, c); }
#endif
