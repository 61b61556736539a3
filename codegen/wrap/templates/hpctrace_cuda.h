/* What `hpctrace wrap cuda` reads. */
#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif
/* kernel<<<...>>> comes here from CUDA 13 on, and only a C++ header declares it. */
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                               cudaStream_t stream);
#endif
