all: direct-cc direct-nvcc indirect-cc indirect-nvcc

libbackend.so: backend.c
	$(CC) -shared -fPIC -I$(CUDA_HOME)/include $< -lcuda -o $@
direct-cc: app.c backend.c
	$(CC) -I$(CUDA_HOME)/include $^ -lcuda -o $@
direct-nvcc: app.c backend.c
	nvcc $(LDFLAGS) $^ -lcuda -o $@
indirect-cc: app.c libbackend.so
	$(CC) $(LDFLAGS) $< -L. -lbackend -o $@
indirect-nvcc: app.c libbackend.so
	nvcc $(LDFLAGS) $< -L. -lbackend -o $@
