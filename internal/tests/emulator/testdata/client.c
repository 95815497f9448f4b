// Calls the emulated driver through NVIDIA's own header, which fixes the names, the arguments and the constants.
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WANT(holds) if (!(holds)) { printf("line %d: %s\n", __LINE__, #holds); exit(1); }
#define OK(call) WANT((call) == CUDA_SUCCESS)

static const char *ptx =
	".version 7.0\n.target sm_80\n.address_size 64\n"
	".visible .entry add(.param .u32 amount, .param .u64 data) {\n"
	".reg .b32 %r<3>; .reg .b64 %d;\n"
	"ld.param.u32 %r0, [amount]; ld.param.u64 %d, [data]; mov.u32 %r1, %tid.x; mad.wide.u32 %d, %r1, 4, %d;\n"
	"ld.global.u32 %r2, [%d]; add.u32 %r2, %r2, %r0; st.global.u32 [%d], %r2;\n"
	"}\n";

static CUfunction add;
static CUstream work, copies;

static CUresult launch(CUdeviceptr data) {
	int amount = 3;
	void *params[] = {&amount, &data};
	return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, work, params, NULL);
}

static void *without_context(void *unused) {
	WANT(cuStreamSynchronize(work) == CUDA_ERROR_INVALID_CONTEXT);
	return unused;
}

static void open_card(void) {
	int n;
	char name[64];
	CUdevice device;
	CUcontext context;
	WANT(cuDeviceGetCount(&n) == CUDA_ERROR_NOT_INITIALIZED);
	OK(cuInit(0));
	WANT(!cuDriverGetVersion(&n) && n == 12040);
	WANT(!cuDeviceGetCount(&n) && n == 2);
	WANT(cuDeviceGet(&device, 2) == CUDA_ERROR_INVALID_DEVICE);
	OK(cuDeviceGet(&device, 1));
	WANT(!cuDeviceGetName(name, sizeof name, device) && !strcmp(name, "Emulated GPU"));
	WANT(!cuDeviceGetAttribute(&n, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) && n == 8);
	WANT(!cuDeviceGetAttribute(&n, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) && n == 6);
	OK(cuDevicePrimaryCtxRetain(&context, device));
	OK(cuCtxSetCurrent(context));
	OK(cuStreamCreate(&work, CU_STREAM_NON_BLOCKING));
	OK(cuStreamCreate(&copies, CU_STREAM_NON_BLOCKING));

	pthread_t other;
	pthread_create(&other, NULL, without_context, NULL);
	pthread_join(other, NULL);
}

static void load_module(void) {
	char log[99];
	CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
	void *values[] = {log, (void *)sizeof log};
	CUmodule module;
	WANT(cuModuleLoadDataEx(&module, ".target sm_90", 2, options, values) == CUDA_ERROR_INVALID_PTX && strstr(log, "sm_90"));
	OK(cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL));
	WANT(cuModuleGetFunction(&add, module, "subtract") == CUDA_ERROR_NOT_FOUND);
	OK(cuModuleGetFunction(&add, module, "add"));
}

static CUgraphExec two_launches(CUdeviceptr data) {
	CUgraph graph;
	CUgraphExec executable;
	CUgraphNode first, second;
	int amount = 2;
	void *params[] = {&amount, &data};
	CUDA_KERNEL_NODE_PARAMS node = {
		.func = add, .gridDimX = 1, .gridDimY = 1, .gridDimZ = 1, .blockDimX = 2, .blockDimY = 1, .blockDimZ = 1,
		.sharedMemBytes = 50000, .kernelParams = params,
	};
	OK(cuGraphCreate(&graph, 0));
	WANT(cuGraphAddKernelNode(&first, graph, NULL, 0, &node) == CUDA_ERROR_INVALID_VALUE);
	OK(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 50000));
	OK(cuGraphAddKernelNode(&first, graph, NULL, 0, &node));
	amount = 4;
	OK(cuGraphAddKernelNode(&second, graph, &first, 1, &node));
	OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
	OK(cuGraphDestroy(graph));
	return executable;
}

int main(void) {
	open_card();
	load_module();

	CUdeviceptr data, mapped;
	size_t free, total;
	int *host, result[2];
	WANT(cuMemAlloc(&data, 1001) == CUDA_ERROR_OUT_OF_MEMORY);
	OK(cuMemAlloc(&data, 8));
	WANT(!cuMemGetInfo(&free, &total) && free == 992 && total == 1000);
	OK(cuMemHostAlloc((void **)&host, 8, CU_MEMHOSTALLOC_DEVICEMAP));
	OK(cuMemHostGetDevicePointer(&mapped, host, 0));
	CUgraphExec twice = two_launches(data);

	// The copy reads its source only when the other stream needs it.
	CUevent copied, done;
	OK(cuEventCreate(&copied, CU_EVENT_DEFAULT));
	OK(cuEventCreate(&done, CU_EVENT_DEFAULT));
	OK(cuMemsetD8Async(data, 1, 8, copies));
	OK(cuMemcpyHtoDAsync(data, host, 4, copies));
	OK(cuMemcpyDtoDAsync(data + 5, data, 1, copies));
	OK(cuEventRecord(copied, copies));
	OK(cuStreamWaitEvent(work, copied, 0));
	OK(cuGraphLaunch(twice, work));
	host[0] = 10;
	OK(cuMemcpyDtoHAsync(result, data, 8, work));
	WANT(result[0] == 16 && result[1] == 0x01010a07);

	OK(launch(mapped));
	OK(cuEventRecord(done, work));
	WANT(host[0] == 10);
	OK(cuEventSynchronize(done));
	WANT(host[0] == 13);

	OK(cuEventDestroy(done));
	OK(cuGraphExecDestroy(twice));
	WANT(cuGraphLaunch(twice, work) == CUDA_ERROR_INVALID_HANDLE);
	OK(cuMemFreeHost(host));
	OK(cuMemFree(data));

	// A use after free faults, and the context is lost.
	const char *text;
	OK(launch(data));
	WANT(cuStreamSynchronize(work) == CUDA_ERROR_ILLEGAL_ADDRESS);
	WANT(!cuGetErrorString(cuMemAlloc(&data, 8), &text) && strstr(text, "faulted"));
	return 0;
}
