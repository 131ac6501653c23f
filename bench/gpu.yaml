# The seven single-GPU benchmarks behind the headline time. SuperBench takes this file too.
superbench:
  monitor:
    enable: false
  enable: [kernel-launch, gpu-copy-bw, nvbandwidth, cublaslt-gemm, matmul, cublas-function, cudnn-function]
  var:
    modes: &modes
      - {name: local, proc_num: 1, parallel: false}
  benchmarks:
    kernel-launch:
      modes: *modes
    gpu-copy-bw:
      modes: *modes
      parameters:
        mem_type: htod dtoh dtod
    nvbandwidth:
      modes: *modes
      parameters:
        buffer_size: 128
        num_loops: 18
        test_cases:
          - host_to_device_memcpy_ce
          - device_to_host_memcpy_ce
          - host_to_device_memcpy_sm
          - device_to_host_memcpy_sm
    cublaslt-gemm:
      modes: *modes
      parameters:
        in_types: fp8e4m3 fp64 fp32 fp16 bf16 int8
        shapes: 4096,4096,4096 8192,8192,8192 16384,16384,16384
    matmul:
      modes: *modes
      frameworks: [pytorch]
    cublas-function:
      modes: *modes
    cudnn-function:
      modes: *modes
