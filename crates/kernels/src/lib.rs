//! SIMD kernels and worker threads for lightmlp.
