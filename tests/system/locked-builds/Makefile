CUDA = $(CUDA_HOME)

ifdef ONE_STEP
%/kernel: kernel.cu
	mkdir -p $* && nvcc $< -o $@
%/host: host.c
	mkdir -p $* && $(CC) -I$(CUDA)/include $< -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -lcudart -o $@
endif
%/kernel: %/kernel.o
	$(CUDA)/bin/nvcc $< -o $@
%/host: %/host.o
	$(CC) $< $(CUDA)/lib64/libcudart_static.a -ldl -lpthread -lrt -o $@
%/kernel.o: kernel.cu
	mkdir -p $*
	$(LAUNCHER) $(CUDA)/bin/nvcc $(DEPEND) -c $< -o $@
%/host.o: host.c
	mkdir -p $*
	$(CC) $(DEPEND) -I$(CUDA)/include -c $< -o $@

DEPEND = -MD -MF $(@:.o=.d)
.PRECIOUS: %/kernel.o %/host.o
-include $(dir $(MAKECMDGOALS))*.d
